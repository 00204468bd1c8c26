#pragma once

#include <span>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/gemm.hpp>

namespace kinplace {

/// How values are combined. The result never depends on their order, the device or the thread
/// count. NaN propagates.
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

/// Combines all of `values`. Throws DeviceError.
[[nodiscard]] double reduce(const Device& device, std::span<const double> values, Op op);

/// Row s of `out` becomes `op` over segment s's rows of `x`, column by column.
/// Throws ShapeError or DeviceError.
void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     Op op, MatrixView<double> out);

/// The same over the rows that gemm_segments gives for `x` and `times`, without storing them all.
void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     const Factors& times, Op op, MatrixView<double> out,
                     const GemmOptions& options = {});

}  // namespace kinplace
