// Tests products of floats and doubles with alpha and beta, singly and in groups.
#include <cmath>
#include <deque>
#include <vector>

#include "kernels/support/backends.hpp"
#include "kernels/support/samples.hpp"
#include "kernels/support/strided.hpp"

namespace kinplace::test {
namespace {

struct Shape {
  Index rows = 0;
  Index depth = 0;
  Index cols = 0;
  float alpha = 1;
  float beta = 0;
  std::array<Order, 3> orders{};  ///< The layouts of a, b and c.
  bool shares_factor = false;     ///< Whether b is the previous product's b.
};

/// Products with their expected results. For vendors the elements are small whole numbers, which
/// no order of operations rounds.
template <class T>
class Batch {
 public:
  explicit Batch(GemmMode mode) : mode_(mode) {}

  void add(const Shape& shape) {
    const auto a = filled(inputs_.emplace_back(shape.rows, shape.depth, shape.orders[0]).view());
    const MatrixView<const T> b =
        shape.shares_factor
            ? products_.back().b
            : filled(inputs_.emplace_back(shape.depth, shape.cols, shape.orders[1]).view());
    const auto c = filled(outputs_.emplace_back(shape.rows, shape.cols, shape.orders[2]).view());
    const auto expected = expected_.emplace_back(outputs_.back()).view();
    const T alpha = shape.alpha;
    const T beta = shape.beta;
    for (Index row = 0; row < shape.rows; ++row) {
      for (Index col = 0; col < shape.cols; ++col) {
        T chain = 0;
        for (Index k = 0; k < shape.depth; ++k) {
          chain = std::fma(a(row, k), b(k, col), chain);
        }
        expected(row, col) = beta == 0 ? alpha * chain : std::fma(alpha, chain, beta * c(row, col));
        c(row, col) = beta == 0 ? std::numeric_limits<T>::quiet_NaN() : c(row, col);
      }
    }
    products_.push_back({a, b, c, alpha, beta});
  }

  void check(const Device& device) {
    gemm_grouped(device, products_, {mode_});
    for (std::size_t i = 0; i < products_.size(); ++i) {
      EXPECT_TRUE(outputs_[i].same_as(expected_[i]))
          << "product " << i << ", " << sizeof(T) << " bytes, mode " << static_cast<int>(mode_);
    }
  }

 private:
  MatrixView<T> filled(MatrixView<T> view) {
    for (Index row = 0; row < view.rows(); ++row) {
      for (Index col = 0; col < view.cols(); ++col) {
        view(row, col) = mode_ == GemmMode::vendor
                             ? static_cast<T>(random_() % 9 + 1)
                             : static_cast<T>(static_cast<std::int64_t>(random_())) * T{0x1p-63};
      }
    }
    return view;
  }

  GemmMode mode_;
  std::mt19937_64 random_{1};
  std::deque<Strided<T>> inputs_;
  std::deque<Strided<T>> outputs_;
  std::deque<Strided<T>> expected_;
  std::vector<Product<T>> products_;
};

class GroupedGemm : public BackendTest {
 protected:
  void check(const std::vector<Shape>& shapes) {
    for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
      Batch<float> floats(mode);
      Batch<double> doubles(mode);
      for (const Shape& shape : shapes) {
        floats.add(shape);
        doubles.add(shape);
      }
      floats.check(device());
      doubles.check(device());
    }
  }
};

TEST_P(GroupedGemm, TakesProductsOfDifferentSizes) {
  check({});
  std::vector<Shape> shapes;
  for (const Index rows : {0, 1, 7, 29}) {
    for (const Index depth : {0, 1, 9}) {
      for (const Index cols : {0, 3, 16, 67}) {
        shapes.push_back({rows, depth, cols, 1.5F, shapes.size() % 3 == 0 ? 0 : -0.75F});
      }
    }
  }
  check(shapes);
}

TEST_P(GroupedGemm, TakesEveryOrderOfEveryOperand) {
  std::vector<Shape> shapes;
  for (const Order a : all_orders) {
    for (const Order b : all_orders) {
      for (const Order c : all_orders) {
        shapes.push_back({17, 6, shapes.size() % 3 == 0 ? 1 : 16, 3, 0.5F, {a, b, c}});
      }
    }
  }
  check(shapes);
}

TEST_P(GroupedGemm, KeepsApartFamiliesThatShareAFactor) {
  std::vector<Shape> shapes;
  for (const Index rows : draw_sizes(70, 0, 8)) {
    shapes.push_back({.rows = rows,
                      .depth = 32,
                      .cols = 32,
                      .alpha = static_cast<float>(rows),
                      .beta = static_cast<float>(rows % 2),
                      .shares_factor = shapes.size() % 20 != 0});
  }
  check(shapes);
}

TEST_P(GroupedGemm, CarriesChainsThroughLargeProducts) {
  check({{19, 263, 67, 3, 0}});
  check({{35, 517, 33, 3, 0.5F, {Order::columns, Order::columns, Order::columns}}});
  check(
      {{2, 3, 4}, {9, 130, 301, 1, 0, {Order::spaced, Order::columns, Order::spaced}}, {3, 2, 1}});
  check({{2101, 5, 9, 1, 2}});
  check({{2, 9, 2101, 1, 2}});
}

TEST_P(GroupedGemm, ReadsNoFactorsWhereAlphaIsZero) {
  const std::vector<float> nans(4, std::numeric_limits<float>::quiet_NaN());
  for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
    std::vector<float> c{1, 2, 3, 4};
    gemm(device(), 0, row_major(nans, 2, 2), row_major(nans, 2, 2), 2, row_major(c, 2, 2), {mode});
    EXPECT_EQ(c, (std::vector<float>{2, 4, 6, 8}));
  }
}

TEST_P(GroupedGemm, WritesOneNan) {
  const std::vector<float> a{std::numeric_limits<float>::infinity()};
  const std::vector<float> zeros(17);
  for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
    std::vector<float> c(17);
    gemm(device(), row_major(a, 1, 1), row_major(zeros, 1, 17), row_major(c, 1, 17), {mode});
    for (const float element : c) {
      EXPECT_EQ(std::bit_cast<std::uint32_t>(element), 0x7fc0'0000U);
    }
  }
}

TEST_P(GroupedGemm, RepeatsAnInputOfStrideZero) {
  const std::vector<double> row{1, 2, 3, 4, 5, 6, 7, 8};
  for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
    std::vector<double> c(8);
    gemm(device(), strided(row, 1, 3, 0, 0), strided(row, 3, 8, 0, 1), row_major(c, 1, 8), {mode});
    EXPECT_EQ(c, (std::vector<double>{3, 6, 9, 12, 15, 18, 21, 24}));
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, GroupedGemm, testing::ValuesIn(all_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
