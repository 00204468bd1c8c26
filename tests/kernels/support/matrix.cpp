#include "kernels/support/matrix.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <sstream>

namespace kinplace::test {
namespace {

constexpr std::uint64_t guard_bits = 0xfff8'0000'dead'beef;
constexpr Index margin = 19;  // more than any vector, and leaves the elements unaligned

std::uint64_t bits(double value) {
  return std::bit_cast<std::uint64_t>(value);
}

bool is_guard(double value) {
  return bits(value) == guard_bits;
}

template <class Agree>
testing::AssertionResult compare(const Matrix& actual, const Matrix& expected, Agree agree) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shapes differ";
  }
  for (Index row = 0; row < actual.rows(); ++row) {
    for (Index col = 0; col < actual.cols(); ++col) {
      if (bits(actual(row, col)) != bits(expected(row, col)) && !agree(row, col)) {
        return same_bits(actual(row, col), expected(row, col))
               << " at (" << row << ", " << col << ") of " << actual.rows() << " x "
               << actual.cols();
      }
    }
  }
  if (!actual.guards_intact()) {
    return testing::AssertionFailure() << "a cell outside the view was written";
  }
  return testing::AssertionSuccess();
}

}  // namespace

Matrix::Matrix(Index rows, Index cols, Layout layout) : rows_(rows), cols_(cols) {
  const bool by_rows = layout == Layout::rows || layout == Layout::padded_rows;
  const Index padding = layout == Layout::rows || layout == Layout::columns ? 0 : 3;
  row_stride_ = by_rows ? cols + padding : 1;
  col_stride_ = by_rows ? 1 : rows + padding;
  const Index extent = by_rows ? rows * row_stride_ : cols * col_stride_;
  cells_.assign(extent + 2 * margin, std::bit_cast<double>(guard_bits));
}

Matrix::Matrix(std::span<const double> elements, Index rows, Index cols, Layout layout)
    : Matrix(rows, cols, layout) {
  const auto source = row_major(elements, rows, cols);
  for (Index row = 0; row < rows; ++row) {
    for (Index col = 0; col < cols; ++col) {
      (*this)(row, col) = source(row, col);
    }
  }
}

MatrixView<double> Matrix::view() {
  return {{}, cells_.data() + margin, rows_, cols_, row_stride_, col_stride_};
}

MatrixView<const double> Matrix::view() const {
  return {{}, cells_.data() + margin, rows_, cols_, row_stride_, col_stride_};
}

Index Matrix::cell(Index row, Index col) const {
  return margin + row * row_stride_ + col * col_stride_;
}

bool Matrix::guards_intact() const {
  std::vector<double> outside = cells_;
  for (Index row = 0; row < rows_; ++row) {
    for (Index col = 0; col < cols_; ++col) {
      outside[cell(row, col)] = std::bit_cast<double>(guard_bits);
    }
  }
  return std::ranges::all_of(outside, is_guard);
}

testing::AssertionResult same_bits(double actual, double expected) {
  if (bits(actual) == bits(expected)) {
    return testing::AssertionSuccess();
  }
  std::ostringstream text;
  text << std::hexfloat << std::hex << "got " << actual << " (bits " << bits(actual)
       << "), expected " << expected << " (bits " << bits(expected) << ")";
  return testing::AssertionFailure() << text.str();
}

testing::AssertionResult same_bits(const Matrix& actual, const Matrix& expected) {
  return compare(actual, expected, [](Index /*row*/, Index /*col*/) { return false; });
}

testing::AssertionResult within(const Matrix& actual, const Matrix& expected,
                                const Matrix& tolerance) {
  return compare(actual, expected, [&](Index row, Index col) {
    return std::isfinite(expected(row, col)) &&
           std::abs(actual(row, col) - expected(row, col)) <= tolerance(row, col);
  });
}

}  // namespace kinplace::test
