// Sums, means, extremes and dot products, of a whole array or of groups of its elements. A sum is
// exact until it is rounded once, so results have the same bits on every device.
//
//   double sum = reduce(device, values, Op::sum);
//   Index hottest = argmax(device, temperatures);
//   reduce(device, row_major(x, rows, cols), Each::row, Op::mean, row_means);
#pragma once

#include <span>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/gemm.hpp>
#include <kinplace/kernels/groups.hpp>
#include <kinplace/kernels/operand.hpp>

namespace kinplace {

/// How a reduction combines values. The result never depends on their order, the device or the
/// thread count. NaN propagates. For integers the type's limits stand in for the infinities, there
/// is no mean, and a sum is exact or throws OverflowError.
enum class Op {
  /// The exact sum, rounded once to nearest-even. It is -0 only where every value is -0; the sum
  /// of no values is +0.
  sum,
  /// The least value, with -0 below +0. The minimum of no values is +infinity.
  min,
  /// The greatest value, with +0 above -0. The maximum of no values is -infinity.
  max,
  /// The rounded sum divided by the count. The mean of no values is NaN.
  mean,
};

namespace detail {

/// The implementations of the functions below, compiled once for each element type.
template <class T>
struct Reductions {
  using In = MatrixView<const T>;
  static T reduce(const Device& device, In x, Op op);
  static T dot(const Device& device, In x, In y);
  static Index locate(const Device& device, In x, Op op);
  static void reduce(const Device& device, In x, const Groups& groups, Op op, MatrixView<T> out);
  static void dot(const Device& device, In x, In y, const Groups& groups, MatrixView<T> out);
  static void locate(const Device& device, In x, const Groups& groups, Op op,
                     MatrixView<Index> out);
};

}  // namespace detail

// All functions below throw ShapeError or DeviceError. The overloads that take `groups` write one
// result for each group to `out`; the others return one result for the whole input.

/// Returns the sum, minimum, maximum or mean of all `values`.
[[nodiscard]] double reduce(const Device& device, std::span<const double> values, Op op);

template <Operand X>
[[nodiscard]] ElementOf<X> reduce(const Device& device, const X& values, Op op) {
  return detail::Reductions<ElementOf<X>>::reduce(device, detail::as_matrix(values), op);
}

template <Operand X, OutputOf<ElementOf<X>> Out>
void reduce(const Device& device, const X& x, const Groups& groups, Op op, Out&& out) {
  detail::Reductions<ElementOf<X>>::reduce(device, detail::as_matrix(x), groups, op,
                                           detail::as_matrix(out));
}

/// Returns the exact sum of the products of corresponding elements, rounded once. No product is
/// rounded, so none overflows or underflows.
template <Operand X, OperandOf<ElementOf<X>> Y>
[[nodiscard]] ElementOf<X> dot(const Device& device, const X& x, const Y& y) {
  return detail::Reductions<ElementOf<X>>::dot(device, detail::as_matrix(x), detail::as_matrix(y));
}

template <Operand X, OperandOf<ElementOf<X>> Y, OutputOf<ElementOf<X>> Out>
void dot(const Device& device, const X& x, const Y& y, const Groups& groups, Out&& out) {
  detail::Reductions<ElementOf<X>>::dot(device, detail::as_matrix(x), detail::as_matrix(y), groups,
                                        detail::as_matrix(out));
}

/// Returns the lowest index of the minimum, or of the first NaN if there is one, or -1 if there are
/// no values. Element (i, j) of a matrix has the index i * cols + j.
template <Operand X>
[[nodiscard]] Index argmin(const Device& device, const X& values) {
  return detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(values), Op::min);
}

/// Writes the row of `x` that holds each group's minimum, or with Each::row the column.
template <Operand X, OutputOf<Index> Out>
void argmin(const Device& device, const X& x, const Groups& groups, Out&& out) {
  detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(x), groups, Op::min,
                                           detail::as_matrix(out));
}

/// Returns the lowest index of the maximum. NaN, empty input and groups are treated as in argmin.
template <Operand X>
[[nodiscard]] Index argmax(const Device& device, const X& values) {
  return detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(values), Op::max);
}

template <Operand X, OutputOf<Index> Out>
void argmax(const Device& device, const X& x, const Groups& groups, Out&& out) {
  detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(x), groups, Op::max,
                                           detail::as_matrix(out));
}

/// Combines segment s's rows of `x` with `op`, column by column, into row s of `out`.
void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     Op op, MatrixView<double> out);

/// Multiplies each segment's rows of `x` by its matrix in `times`, and combines the products with
/// `op` into row s of `out` for segment s. The products are never all stored at once.
void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     const Factors& times, Op op, MatrixView<double> out,
                     const GemmOptions& options = {});

}  // namespace kinplace
