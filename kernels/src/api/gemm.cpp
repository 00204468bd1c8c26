#include <array>

#include <kinplace/kernels/gemm.hpp>

#include "api/checks.hpp"

namespace kinplace {

void gemm(const Device& device, MatrixView<const double> a, MatrixView<const double> b,
          MatrixView<double> c, const GemmOptions& options) {
  const std::array<Index, 2> all_rows{0, a.rows()};
  gemm_segments(device, a, {.offsets = all_rows}, Factors::shared(b), c, options);
}

void gemm_segments(const Device& device, MatrixView<const double> a, const Segments& segments,
                   const Factors& b, MatrixView<double> c, const GemmOptions& options) {
  const detail::SegmentRows rows{.x = a, .segments = segments, .times = b, .mode = options.mode};
  detail::require_consistent(rows);
  detail::require_shape("the product", c, segments.positions(), b.cols());
  detail::require_separate(rows, c);
  device.backend().multiply(rows, c);
}

}  // namespace kinplace
