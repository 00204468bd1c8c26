#pragma once

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/matrix_view.hpp>
#include <kinplace/kernels/segments.hpp>

namespace kinplace {

enum class GemmMode {
  /// Each element is one chain of fused multiply-adds over ascending k, from +0, and so has the
  /// same bits on every device and thread count.
  reproducible,
  /// OpenBLAS or cuBLAS. The last bits depend on the library, the device and the shapes.
  vendor,
};

struct GemmOptions {
  GemmMode mode = GemmMode::reproducible;
};

/// c = a * b. Throws ShapeError or DeviceError.
void gemm(const Device& device, MatrixView<const double> a, MatrixView<const double> b,
          MatrixView<double> c, const GemmOptions& options = {});

/// Stacks each segment's rows of `a` and multiplies them by that segment's factor in one product.
/// `c` has a row for each position of `segments`. Throws ShapeError or DeviceError.
void gemm_segments(const Device& device, MatrixView<const double> a, const Segments& segments,
                   const Factors& b, MatrixView<double> c, const GemmOptions& options = {});

}  // namespace kinplace
