// Right answers from MPFR. Nothing here uses the library's own arithmetic.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/support/matrix.hpp"

namespace kinplace::test::oracle {

/// What Op documents.
[[nodiscard]] double reduce(std::span<const double> values, Op op);

/// The exact sum of the products, rounded once; nothing for an integer that does not fit.
template <class T>
[[nodiscard]] std::optional<T> dot(const std::vector<T>& x, const std::vector<T>& y);

/// `reduce` before it is finished, as a back end gives it: the sum of no values is -0.
[[nodiscard]] double combine(std::span<const double> values, Op op);

/// Whether both lists have the same unrounded result, the sign of a zero included.
[[nodiscard]] bool interchangeable(std::span<const double> a, std::span<const double> b, Op op);

/// The row of each position; products are chains of fused multiply-adds.
[[nodiscard]] Matrix position_rows(const detail::SegmentRows& rows);

/// How far from that chain a product computed in any other order may lie.
[[nodiscard]] Matrix product_tolerance(const detail::SegmentRows& rows);

/// Column `col` of the rows from `begin` up to `end`.
[[nodiscard]] std::vector<double> column(const Matrix& rows, Index begin, Index end, Index col);

/// `rows` has a row for each position.
[[nodiscard]] Matrix reduce_segments(const Matrix& rows, std::span<const Index> offsets, Op op);

}  // namespace kinplace::test::oracle
