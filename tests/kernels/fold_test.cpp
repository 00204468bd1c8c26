// Tests every reduction of every element type over every kind of group.
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include "api/key_pattern.hpp"
#include "kernels/support/backends.hpp"
#include "kernels/support/error_text.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"
#include "kernels/support/strided.hpp"

namespace kinplace::test {
namespace {

using Integer = std::int64_t;
constexpr Integer most = std::numeric_limits<Integer>::max();
constexpr Integer least_integer = std::numeric_limits<Integer>::min();

/// Rescales a sample double to the matching part of T's range. Opposite values stay opposite.
template <class T>
T converted(double value, Values kind) {
  if constexpr (std::is_integral_v<T>) {
    int exponent = 0;
    const double mantissa = std::isfinite(value) ? std::frexp(value, &exponent) : 0;
    return static_cast<T>(std::ldexp(mantissa, kind == Values::ties ? 1 : 22));
  } else if (std::is_same_v<T, float> && kind != Values::non_finite && value != 0) {
    const int exponent = std::ilogb(value);
    const int shift = kind == Values::huge ? -896 : (kind == Values::subnormal ? 906 : 0);
    const int wanted = kind == Values::cancelling
                           ? exponent / 8
                           : (kind == Values::ties ? exponent * 24 / 53 : exponent + shift);
    return static_cast<T>(std::ldexp(value, wanted - exponent));
  } else {
    return static_cast<T>(value);
  }
}

/// The elements that go into one result, and their indices.
template <class T>
struct Group {
  std::vector<T> x;
  std::vector<T> y;
  std::vector<Index> indices;

  void add(T first, T second, Index index) {
    x.push_back(first);
    y.push_back(second);
    indices.push_back(index);
  }

  /// Returns the position in `x` of the extreme with the lowest index, or -1 if `x` is empty.
  [[nodiscard]] Index best(Op op) const {
    const auto rank = [&](Index i) {
      const long double sign = op == Op::min ? 1 : -1;
      return std::isnan(x[i])
                 ? std::tuple(0, 0.0L, 0.0L, indices[i])
                 : std::tuple(1, sign * x[i], std::signbit(x[i]) ? -sign : sign, indices[i]);
    };
    Index found = -1;
    for (Index i = 0; i < std::ssize(x); ++i) {
      found = found < 0 || rank(i) < rank(found) ? i : found;
    }
    return found;
  }

  [[nodiscard]] Index index(Op op) const { return x.empty() ? -1 : indices[best(op)]; }

  [[nodiscard]] T value(Op op) const {
    using Limits = std::numeric_limits<T>;
    T result = Limits::has_infinity ? Limits::infinity() : Limits::max();
    if (op == Op::sum || op == Op::mean) {
      result = oracle::dot(x, std::vector<T>(x.size(), 1)).value();
      result = op == Op::sum ? result : static_cast<T>(result / static_cast<double>(x.size()));
    } else if (!x.empty()) {
      result = x[best(op)];
    } else if (op == Op::max) {
      result = Limits::has_infinity ? -result : Limits::min();
    }
    return std::isnan(result) ? Limits::quiet_NaN() : result;
  }
};

struct Case {
  Index rows = 0;
  Index cols = 1;
  Values values = Values::spread;
  Order order = Order::rows;
  /// The grouping, which is empty for a reduction of the whole matrix.
  std::optional<Groups> groups{};
  /// The rows of each segment or key.
  std::vector<std::vector<Index>> members{};
};

template <class T>
class Check {
 public:
  Check(const Device& device, const Case& with)
      : device_(device),
        case_(with),
        x_(with.rows, with.cols, with.order),
        y_(with.rows, with.cols) {
    std::mt19937_64 random(with.rows * 1000 + with.cols);
    for (Index col = 0; col < with.cols; ++col) {
      const std::vector<double> x = draw(with.values, with.rows, random);
      const std::vector<double> y = draw(with.values, with.rows, random);
      for (Index row = 0; row < with.rows; ++row) {
        x_.view()(row, col) = converted<T>(x[row], with.values);
        // Opposite values get the same factor, so that their products cancel too.
        const bool cancel = with.values == Values::cancelling || with.values == Values::huge;
        y_.view()(row, col) = converted<T>(cancel ? std::abs(x[row]) : y[row], with.values);
      }
    }
    find_groups();
  }

  void run() {
    const auto x = x_.view();
    const auto y = y_.view();
    const auto& by = case_.groups;
    for (const Op op : std::span(all_ops).first(std::is_integral_v<T> ? 3 : 4)) {
      EXPECT_TRUE(agree<T>([&](const Group<T>& group) { return group.value(op); },
                           [&](auto out) {
                             by ? reduce(device_, x, *by, op, out)
                                : void(out(0, 0) = reduce(device_, x, op));
                           }))
          << "op " << static_cast<int>(op);
    }
    EXPECT_TRUE(
        agree<T>([](const Group<T>& group) { return oracle::dot(group.x, group.y).value(); },
                 [&](auto out) {
                   by ? dot(device_, x, y, *by, out) : void(out(0, 0) = dot(device_, x, y));
                 }))
        << "dot";
    EXPECT_TRUE(agree<Index>([](const Group<T>& group) { return group.index(Op::min); },
                             [&](auto out) {
                               by ? argmin(device_, x, *by, out)
                                  : void(out(0, 0) = argmin(device_, x));
                             }))
        << "argmin";
    EXPECT_TRUE(agree<Index>([](const Group<T>& group) { return group.index(Op::max); },
                             [&](auto out) {
                               by ? argmax(device_, x, *by, out)
                                  : void(out(0, 0) = argmax(device_, x));
                             }))
        << "argmax";
  }

 private:
  void find_groups() {
    const auto x = x_.view();
    const auto y = y_.view();
    const Each* each = case_.groups ? std::get_if<Each>(&*case_.groups) : nullptr;
    if (case_.groups && each == nullptr) {
      out_rows_ = std::ssize(case_.members);
      out_cols_ = x.cols();
      groups_.resize(out_rows_ * out_cols_);
      for (Index i = 0; i < std::ssize(groups_); ++i) {
        for (const Index row : case_.members[i / x.cols()]) {
          groups_[i].add(x(row, i % x.cols()), y(row, i % x.cols()), row);
        }
      }
      return;
    }
    out_rows_ = each == nullptr ? 1 : (*each == Each::row ? x.rows() : x.cols());
    groups_.resize(out_rows_);
    for (Index i = 0; i < x.rows() * x.cols(); ++i) {
      const Index row = i / x.cols();
      const Index col = i % x.cols();
      const auto [group, index] =
          each == nullptr ? std::pair{Index{0}, i}
                          : (*each == Each::row ? std::pair{row, col} : std::pair{col, row});
      groups_[group].add(x(row, col), y(row, col), index);
    }
  }

  template <class Result>
  testing::AssertionResult agree(const std::function<Result(const Group<T>&)>& expect,
                                 const std::function<void(MatrixView<Result>)>& compute) {
    Strided<Result> actual(out_rows_, out_cols_, case_.order);
    Strided<Result> expected = actual;
    for (Index i = 0; i < std::ssize(groups_); ++i) {
      expected.view()(i / out_cols_, i % out_cols_) = expect(groups_[i]);
    }
    compute(actual.view());
    return actual.same_as(expected) << " with elements of type " << typeid(T).name();
  }

  const Device& device_;
  const Case& case_;
  Strided<T> x_;
  Strided<T> y_;
  std::vector<Group<T>> groups_;
  Index out_rows_ = 0;
  Index out_cols_ = 1;
};

class Fold : public BackendTest {
 protected:
  void check(const Case& with) {
    SCOPED_TRACE(testing::Message()
                 << with.rows << " x " << with.cols << ", values " << static_cast<int>(with.values)
                 << ", order " << static_cast<int>(with.order) << ", groups "
                 << (with.groups ? static_cast<int>(with.groups->index()) : -1));
    Check<float>(device(), with).run();
    Check<double>(device(), with).run();
    if (with.values == Values::spread || with.values == Values::ties) {
      Check<Integer>(device(), with).run();
    }
  }

  /// Checks segments of these sizes. With `listed`, they name random rows, many of them twice.
  void check_segments(const std::vector<Index>& sizes, Case with, bool listed = false) {
    std::vector<Index> offsets{0};
    std::vector<std::int32_t> rows;
    with.rows = std::accumulate(sizes.begin(), sizes.end(), Index{0});
    std::mt19937_64 random(with.rows);
    for (const Index size : sizes) {
      with.members.emplace_back();
      for (Index i = 0; i < size; ++i) {
        rows.push_back(listed ? random() % with.rows : rows.size());
        with.members.back().push_back(rows.back());
      }
      offsets.push_back(std::ssize(rows));
    }
    with.groups = Segments{offsets, std::span(rows).first(listed ? rows.size() : 0)};
    check(with);
  }

  /// Checks the dot product with the terms adjacent, and again far apart among neutral terms.
  template <class T>
  void expect_dot(const std::vector<T>& x, const std::vector<T>& y, T expected) {
    for (const std::size_t gap : {1, 1501}) {
      std::vector<T> far_x(x.size() * gap, -T{0});
      std::vector<T> far_y(x.size() * gap, 1);
      for (std::size_t i = 0; i < x.size(); ++i) {
        far_x[i * gap] = x[i];
        far_y[i * gap] = y[i];
      }
      const T actual = dot(device(), far_x, far_y);
      EXPECT_TRUE(actual == expected && std::signbit(actual) == std::signbit(expected))
          << actual << " from " << testing::PrintToString(x) << ", " << gap << " apart";
    }
  }
};

TEST_P(Fold, IsExactOverArrays) {
  for (const Values values : all_values) {
    for (const Index rows : {0, 1, 37, 4099}) {
      check({.rows = rows, .values = values});
    }
  }
}

TEST_P(Fold, IsExactOverWholeMatricesAndTheirRowsAndColumns) {
  for (const Order order : all_orders) {
    for (const auto& [rows, cols] : {std::pair{0, 3}, {3, 0}, {7, 3}, {11, 131}}) {
      const Values values = order == Order::spaced ? Values::spread : Values::ties;
      check({rows, cols, values, order});
      check({rows, cols, values, order, Each::row});
      check({rows, cols, values, order, Each::column});
    }
  }
}

TEST_P(Fold, IsExactOverSegmentsOfEveryKindOfValue) {
  for (const Values values : all_values) {
    check_segments(draw_sizes(61, 0, 20), {.values = values});
    check_segments({3, 0, 1, 19}, {.cols = 11, .values = values});
  }
}

TEST_P(Fold, TakesSegmentsOfAnyLengthOrderAndList) {
  check_segments({}, {.cols = 2});
  check_segments({0, 0}, {.cols = 2});
  check_segments({2, 3}, {.cols = 1031});
  for (const Order order : all_orders) {
    for (const bool listed : {false, true}) {
      check_segments({5, 0, 64, 65, 1}, {.values = Values::ties, .order = order}, listed);
      check_segments({5, 0, 65}, {.cols = 9, .values = Values::ties, .order = order}, listed);
    }
  }
}

TEST_P(Fold, DividesLongWorkWithoutChangingABit) {
  std::vector<Index> sizes = draw_sizes(900, 0, 20);
  sizes[500] = 50'001;
  check_segments(sizes, {.values = Values::ties});
  check({.rows = 2503, .cols = 21, .values = Values::cancelling, .groups = Each::column});
}

TEST_P(Fold, GroupsByUnsortedKeys) {
  constexpr Index key_count = 50;
  std::mt19937_64 random(1);
  std::vector<std::int32_t> keys(301);
  std::vector<std::vector<Index>> members(key_count);
  for (Index row = 0; row < std::ssize(keys); ++row) {
    keys[row] = random() % key_count / 2 * 2;  // the odd ones stay empty
    members[keys[row]].push_back(row);
  }
  const KeyPattern narrow(keys, key_count);
  // This builds the 64-bit form that a pattern takes for more than 2^31 rows.
  const auto& [offsets, rows, none] = narrow.sorted();
  const KeyPattern wide(std::make_shared<detail::SortedKeys>(
      detail::SortedKeys{.offsets = offsets, .wide_rows = {rows.begin(), rows.end()}}));
  for (const KeyPattern& pattern :
       {narrow, KeyPattern(std::vector<Index>(keys.begin(), keys.end()), key_count), wide}) {
    for (const Index cols : {1, 3}) {
      check({std::ssize(keys), cols, Values::ties, Order::rows, pattern, members});
    }
  }
}

TEST_P(Fold, RoundsNoProductOfADot) {
  expect_dot<double>({1 + 0x1p-30, 1}, {1 - 0x1p-30, -1}, -0x1p-60);
  expect_dot<double>({largest, 3, largest}, {largest, 5, -largest}, 15);
  expect_dot<double>({largest, largest}, {2, -1}, largest);
  expect_dot<double>({largest}, {-2}, -infinity);
  expect_dot<double>({smallest, smallest}, {0.5, 0.5}, smallest);
  expect_dot<double>({1, 0x1p-53, smallest}, {1, 1, smallest}, 1 + 0x1p-52);
  expect_dot<double>({smallest}, {-smallest}, -0.0);
  expect_dot<double>({0.0}, {-1}, -0.0);
  expect_dot<double>({infinity, largest}, {1, -largest}, infinity);
  expect_dot<float>({0x1p100F, 3, 0x1p100F}, {0x1p100F, 5, -0x1p100F}, 15);
  expect_dot<float>({0x1p-149F, 0x1p-149F}, {0.5F, 0x1p-100F}, 0x1p-149F);
}

TEST_P(Fold, RoundsFloatsOnceAndNotByWayOfDoubles) {
  expect_dot<float>({1, 0x1p-24F}, {1, 1}, 1);
  expect_dot<float>({1, 0x1p-24F, 0x1p-90F}, {1, 1, 1}, 1 + 0x1p-23F);
  expect_dot<float>({1, 0x3p-24F, -0x1p-90F}, {1, 1, 1}, 1 + 0x1p-23F);
  constexpr float top = std::numeric_limits<float>::max();
  expect_dot<float>({top, 0x1p103F, -0x1p-149F}, {1, 1, 1}, top);
  expect_dot<float>({top, 0x1p103F}, {1, 1}, std::numeric_limits<float>::infinity());
}

TEST_P(Fold, RefusesOnlyIntegersThatDoNotFitInTheEnd) {
  expect_dot<Integer>({most, most, least_integer, least_integer, 1}, {most, 1, most, 0, 5}, 5);
  expect_dot<Integer>(
      {least_integer, least_integer, least_integer, least_integer, least_integer, least_integer},
      {least_integer, least_integer, most, most, 1, 1}, 0);
  EXPECT_EQ(reduce(device(), std::vector{most, most, least_integer, 1L}, Op::sum), most);
  EXPECT_EQ(reduce(device(), std::vector{least_integer, least_integer, most, 1L}, Op::sum),
            least_integer);
  EXPECT_THROW((void)reduce(device(), std::vector{least_integer, -1L}, Op::sum), OverflowError);
  const std::vector<Integer> wraps_twice(4, least_integer);  // to 0, even in 128 bits
  EXPECT_THROW((void)dot(device(), wraps_twice, wraps_twice), OverflowError);
  const std::vector<Integer> x{1, 2, most, 1};
  std::vector<Integer> out(2);
  EXPECT_EQ(
      error_text<OverflowError>([&] { reduce(device(), x, Segments{{{0, 2, 4}}}, Op::sum, out); }),
      "the exact result (1, 0) does not fit in a 64-bit integer");
}

TEST_P(Fold, FindsExtremesThatEqualThoseOfNoValues) {
  EXPECT_EQ(argmin(device(), std::vector(3000, most)), 0);
  EXPECT_EQ(argmax(device(), std::vector(3000, least_integer)), 0);
  std::vector<Index> out(2);
  argmax(device(), std::vector(5, -infinity), Segments{{{0, 2, 5}}}, out);
  EXPECT_EQ(out, (std::vector<Index>{0, 2}));
}

INSTANTIATE_TEST_SUITE_P(Kernels, Fold, testing::ValuesIn(all_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
