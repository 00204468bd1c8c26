#pragma once

#include <span>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/gemm.hpp>
#include <kinplace/kernels/groups.hpp>
#include <kinplace/kernels/operand.hpp>

namespace kinplace {

/// How values are combined. The result never depends on their order, the device or the thread
/// count. NaN propagates. Integers have their limits for infinities, and no mean; a sum of them
/// is exact, or throws OverflowError.
enum class Op {
  /// The exact sum, rounded once to nearest-even. It is -0 only where every value is -0; the sum
  /// of no values is +0.
  sum,
  /// -0 is below +0. The minimum of no values is +infinity.
  min,
  /// +0 is above -0. The maximum of no values is -infinity.
  max,
  /// The rounded sum over the count. The mean of no values is NaN.
  mean,
};

namespace detail {

/// The functions below, compiled for each element type. Without groups, all of `x` is combined.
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

// Everything below throws ShapeError or DeviceError. With `groups`, `out` gets one result for each
// group, as Groups describes.

/// Combines all of `values`.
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

/// Op::sum of the exact products of corresponding elements. No product is rounded, so none
/// overflows or underflows.
template <Operand X, OperandOf<ElementOf<X>> Y>
[[nodiscard]] ElementOf<X> dot(const Device& device, const X& x, const Y& y) {
  return detail::Reductions<ElementOf<X>>::dot(device, detail::as_matrix(x), detail::as_matrix(y));
}

template <Operand X, OperandOf<ElementOf<X>> Y, OutputOf<ElementOf<X>> Out>
void dot(const Device& device, const X& x, const Y& y, const Groups& groups, Out&& out) {
  detail::Reductions<ElementOf<X>>::dot(device, detail::as_matrix(x), detail::as_matrix(y), groups,
                                        detail::as_matrix(out));
}

/// The lowest index of the value that Op::min gives, and so of the first NaN if there is one; -1
/// for no values. Element (i, j) of a matrix has the index i * cols + j.
template <Operand X>
[[nodiscard]] Index argmin(const Device& device, const X& values) {
  return detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(values), Op::min);
}

/// Here an index is a row of `x`; with Each::row, a column.
template <Operand X, OutputOf<Index> Out>
void argmin(const Device& device, const X& x, const Groups& groups, Out&& out) {
  detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(x), groups, Op::min,
                                           detail::as_matrix(out));
}

/// As argmin, for Op::max.
template <Operand X>
[[nodiscard]] Index argmax(const Device& device, const X& values) {
  return detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(values), Op::max);
}

template <Operand X, OutputOf<Index> Out>
void argmax(const Device& device, const X& x, const Groups& groups, Out&& out) {
  detail::Reductions<ElementOf<X>>::locate(device, detail::as_matrix(x), groups, Op::max,
                                           detail::as_matrix(out));
}

/// Row s of `out` becomes `op` over segment s's rows of `x`, column by column.
void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     Op op, MatrixView<double> out);

/// The same over the rows that gemm_segments gives for `x` and `times`, without storing them all.
void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     const Factors& times, Op op, MatrixView<double> out,
                     const GemmOptions& options = {});

}  // namespace kinplace
