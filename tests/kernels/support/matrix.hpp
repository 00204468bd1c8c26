#pragma once

#include <array>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::test {

enum class Layout { rows, columns, padded_rows, padded_columns };

inline constexpr std::array all_layouts{Layout::rows, Layout::columns, Layout::padded_rows,
                                        Layout::padded_columns};

/// A matrix among guard cells. They hold a NaN that no kernel makes, so a stray write is seen and
/// a stray read spoils the result. The elements start as guards too.
class Matrix {
 public:
  Matrix(Index rows, Index cols, Layout layout = Layout::rows);
  /// `elements` is in row-major order.
  Matrix(std::span<const double> elements, Index rows, Index cols, Layout layout = Layout::rows);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] MatrixView<double> view();
  [[nodiscard]] MatrixView<const double> view() const;
  double& operator()(Index row, Index col) { return cells_[cell(row, col)]; }
  double operator()(Index row, Index col) const { return cells_[cell(row, col)]; }

  [[nodiscard]] bool guards_intact() const;

 private:
  [[nodiscard]] Index cell(Index row, Index col) const;

  Index rows_;
  Index cols_;
  Index row_stride_;
  Index col_stride_;
  std::vector<double> cells_;
};

[[nodiscard]] testing::AssertionResult same_bits(double actual, double expected);

/// Compares the bits of all elements. This and within() also check the guard cells of `actual`.
[[nodiscard]] testing::AssertionResult same_bits(const Matrix& actual, const Matrix& expected);
/// Compares within a tolerance, except that expected infinities and NaNs must match in every bit.
[[nodiscard]] testing::AssertionResult within(const Matrix& actual, const Matrix& expected,
                                              const Matrix& tolerance);

}  // namespace kinplace::test
