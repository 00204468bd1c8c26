// Every input is made of small multiples of powers of two, so any order of operations is exact.
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/backend.hpp"
#include "kernels/lu_kernels.hpp"
#include "kernels/support/backends.hpp"

namespace kinplace::test {
namespace {

using Cells = std::function<double(Index, Index)>;

/// A padded matrix in a device's memory.
class OnDevice {
 public:
  OnDevice(const Device& device, Index rows, Index cols, bool by_columns, const Cells& cells)
      : rows_(rows), cols_(cols), by_columns_(by_columns), memory_(device, laid_out(cells)) {}

  [[nodiscard]] MatrixView<double> view() { return view_of(memory_.view()); }
  /// Returns whether the matrix equals `cells` and its padding is untouched.
  [[nodiscard]] bool holds(const Cells& cells) const {
    return memory_.to_vector() == laid_out(cells);
  }

 private:
  [[nodiscard]] MatrixView<double> view_of(std::span<double> all) const {
    return by_columns_ ? strided(all, rows_, cols_, 1, rows_ + 3)
                       : strided(all, rows_, cols_, cols_ + 3, 1);
  }

  [[nodiscard]] std::vector<double> laid_out(const Cells& cells) const {
    std::vector<double> all((rows_ + 3) * (cols_ + 3), 77777);
    for (Index at = 0; at < rows_ * cols_; ++at) {
      view_of(all)(at / cols_, at % cols_) = cells(at / cols_, at % cols_);
    }
    return all;
  }

  Index rows_;
  Index cols_;
  bool by_columns_;
  Buffer<double> memory_;
};

double whole_cell(Index row, Index col) {
  return static_cast<double>((row * 37 + col * col * 11 + row * col) % 23 - 11);
}

/// Returns an element of L. All below the diagonal are under 1 in size, so the pivots are unique.
double lower_cell(Index row, Index col) {
  if (row <= col) {
    return row == col ? 1 : 0;
  }
  return whole_cell(col, row) / 16;
}

double upper_cell(Index row, Index col) {
  if (row == col) {
    return row % 3 == 0 ? -2 : 4;
  }
  return row < col ? whole_cell(row, col) : 0;
}

/// Returns an element of L and U packed together, as a factored panel holds them.
double factor_cell(Index row, Index col) {
  return row > col ? lower_cell(row, col) : upper_cell(row, col);
}

Cells product_cells(const Cells& a, const Cells& b, Index inner) {
  return [=](Index row, Index col) {
    double sum = 0;
    for (Index k = 0; k < inner; ++k) {
      sum += a(row, k) * b(k, col);
    }
    return sum;
  };
}

std::vector<std::int32_t> shuffled_rows(Index count) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(count));
  return order;
}

class Lu : public BackendTest {
 protected:
  [[nodiscard]] detail::LuKernels& kernels() const { return device().backend().lu(); }
};

TEST_P(Lu, CopiesBetweenAnyLayouts) {
  for (const auto& [rows, cols] : {std::pair(0, 3), {3, 0}, {1, 1}, {1, 9}, {9, 1}, {701, 61}}) {
    for (const int layouts : {0, 1, 2, 3}) {
      OnDevice from(device(), rows, cols, layouts % 2 == 1, whole_cell);
      OnDevice to(device(), rows, cols, layouts / 2 == 1, upper_cell);
      kernels().copy_rows({from.view()}, {to.view()});
      EXPECT_TRUE(to.holds(whole_cell)) << rows << " x " << cols << ", layouts " << layouts;
    }
  }
}

TEST_P(Lu, CopiesListedRowsOnly) {
  const std::vector<std::int32_t> sources{4, 0, 4};
  const std::vector<std::int32_t> targets{3, 2, 0};
  OnDevice from(device(), 5, 300, false, whole_cell);
  OnDevice to(device(), 4, 300, false, upper_cell);
  kernels().copy_rows({from.view(), sources}, {to.view(), targets});
  EXPECT_TRUE(to.holds([](Index row, Index col) {
    return row == 1 ? upper_cell(row, col) : whole_cell(row == 2 ? 0 : 4, col);
  }));
}

TEST_P(Lu, SubtractsProducts) {
  for (const auto& [rows, inner, cols] :
       {std::tuple(0, 2, 2), {2, 0, 2}, {1, 1, 1}, {1, 5, 7}, {7, 5, 1}, {90, 70, 190}}) {
    const Cells product = product_cells(lower_cell, whole_cell, inner);
    for (const bool by_columns : {false, true}) {
      OnDevice a(device(), rows, inner, true, lower_cell);
      OnDevice b(device(), inner, cols, by_columns, whole_cell);
      OnDevice c(device(), rows, cols, by_columns, upper_cell);
      kernels().subtract_product(a.view(), b.view(), c.view());
      EXPECT_TRUE(c.holds([&](Index i, Index j) { return upper_cell(i, j) - product(i, j); }))
          << rows << " x " << inner << " x " << cols << ", by columns " << by_columns;
    }
  }
}

TEST_P(Lu, SolvesWithTheLowerTriangleAlone) {
  for (const auto& [rows, cols] : {std::pair(3, 0), {1, 1}, {1, 4}, {5, 1}, {53, 420}}) {
    for (const bool by_columns : {false, true}) {
      OnDevice factors(device(), rows, rows, true, factor_cell);
      OnDevice b(device(), rows, cols, by_columns, product_cells(lower_cell, whole_cell, rows));
      kernels().solve_lower(factors.view(), b.view());
      EXPECT_TRUE(b.holds(whole_cell)) << rows << " x " << cols << ", by columns " << by_columns;
    }
  }
}

TEST_P(Lu, FindsTheFactorsOfShuffledRows) {
  // The tallest has more rows than the emulated card has threads.
  for (const auto& [rows, cols] : {std::pair(1, 1), {37, 37}, {300, 70}, {8400, 3}}) {
    std::vector<std::int32_t> order = shuffled_rows(rows);
    const Cells product = product_cells(lower_cell, upper_cell, cols);
    OnDevice panel(device(), rows, cols, true,
                   [&](Index row, Index col) { return product(order[row], col); });
    std::vector<std::int32_t> pivots(cols);
    kernels().factor(panel.view(), pivots, {});
    for (Index col = 0; col < cols; ++col) {
      std::swap(order[col], order.at(pivots[col]));
      EXPECT_EQ(order[col], col);
    }
    EXPECT_TRUE(panel.holds([&](Index row, Index col) { return factor_cell(order[row], col); }))
        << rows << " x " << cols;
  }
}

TEST_P(Lu, TakesAPivotFromElsewhere) {
  constexpr Index rows = 290;
  constexpr Index cols = 19;
  // Another rank holds the first pivot row. Row 0 here is the best of the local rows.
  const Cells product = product_cells(lower_cell, upper_cell, cols);
  OnDevice panel(device(), rows, cols, true,
                 [&](Index row, Index col) { return row == 0 ? 1000.0 + col : product(row, col); });
  std::vector<std::int32_t> pivots(cols);
  kernels().factor(panel.view(), pivots, [&](Index col, Index row, std::span<double> values) {
    EXPECT_EQ(row, col);
    for (Index each = 0; each < cols && col == 0; ++each) {
      EXPECT_EQ(std::exchange(values[each], product(0, each)), 1000.0 + each);
    }
    return row;
  });
  EXPECT_TRUE(panel.holds(factor_cell));
}

TEST_P(Lu, KeepsPivotsInRangeAmongNans) {
  OnDevice panel(device(), 20, 18, true, [](Index row, Index col) {
    return row == 7 && col == 1 ? std::numeric_limits<double>::quiet_NaN() : 0;
  });
  std::vector<std::int32_t> pivots(18, -1);
  kernels().factor(panel.view(), pivots, {});
  for (Index col = 0; col < 18; ++col) {
    EXPECT_TRUE(pivots[col] >= col && pivots[col] < 20) << pivots[col] << " for column " << col;
  }
}

/// Returns the back ends with one variant of each GPU, since LU takes only device memory.
std::vector<BackendChoice> plain_backends() {
  std::vector<BackendChoice> all = all_backends();
  std::erase_if(all, [](const BackendChoice& choice) {
    return choice.name.ends_with("_resident") || choice.name.ends_with("_in_chunks");
  });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Kernels, Lu, testing::ValuesIn(plain_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
