#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::test {

/// The layouts of a test matrix. `spaced` has gaps both between rows and between columns.
enum class Order { rows, columns, padded_rows, spaced };

inline constexpr std::array all_orders{Order::rows, Order::columns, Order::padded_rows,
                                       Order::spaced};

/// A matrix of any type, whose gaps and margins hold a value that shows stray reads and writes.
template <class T>
class Strided {
 public:
  Strided(Index rows, Index cols, Order order = Order::rows)
      : rows_(rows),
        cols_(cols),
        col_stride_(order == Order::columns ? rows : (order == Order::spaced ? 2 : 1)),
        row_stride_(order == Order::columns ? 1
                                            : cols * col_stride_ + (order == Order::rows ? 0 : 3)),
        cells_(rows * row_stride_ + cols * col_stride_ + margin, T{77777}) {}

  [[nodiscard]] MatrixView<T> view() {
    return strided(std::span(cells_).subspan(margin), rows_, cols_, row_stride_, col_stride_);
  }

  /// Compares the bits of all cells, the gaps included.
  [[nodiscard]] testing::AssertionResult same_as(const Strided& expected) const {
    const auto [mine, other] = std::ranges::mismatch(cells_, expected.cells_, [](T a, T b) {
      return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
    });
    if (mine == cells_.end()) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "cell " << mine - cells_.begin() - margin << " is " << *mine << ", not " << *other;
  }

 private:
  using Bytes = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Index margin = 3;

  Index rows_;
  Index cols_;
  Index col_stride_;
  Index row_stride_;
  std::vector<T> cells_;
};

}  // namespace kinplace::test
