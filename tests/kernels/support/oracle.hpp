// Computes the expected results with MPFR. Nothing here uses the library's own arithmetic.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/support/matrix.hpp"

namespace kinplace::test::oracle {

/// Returns the correctly rounded sum, minimum, maximum or mean, with the special cases of Op.
[[nodiscard]] double reduce(std::span<const double> values, Op op);

/// Returns the exact dot product rounded once, or nothing for an integer that does not fit.
template <class T>
[[nodiscard]] std::optional<T> dot(const std::vector<T>& x, const std::vector<T>& y);

/// Returns the raw result as a back end gives it, in which the sum of no values is -0.
[[nodiscard]] double combine(std::span<const double> values, Op op);

/// Returns whether both lists have the same unrounded result, including the sign of a zero.
[[nodiscard]] bool interchangeable(std::span<const double> a, std::span<const double> b, Op op);

/// Returns the input row of each position, multiplied reproducibly if there are factors.
[[nodiscard]] Matrix position_rows(const detail::SegmentRows& rows);

/// Returns how far a product summed in any other order may lie from the reproducible one.
[[nodiscard]] Matrix product_tolerance(const detail::SegmentRows& rows);

/// Returns column `col` of the rows [begin, end).
[[nodiscard]] std::vector<double> column(const Matrix& rows, Index begin, Index end, Index col);

/// Reduces each segment of `rows`, which has a row for each position.
[[nodiscard]] Matrix reduce_segments(const Matrix& rows, std::span<const Index> offsets, Op op);

}  // namespace kinplace::test::oracle
