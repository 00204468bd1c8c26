#include <array>

#include <kinplace/kernels/reduce.hpp>

#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"

namespace kinplace {
namespace {

void reduce_rows(const Device& device, const detail::SegmentRows& rows, Op op,
                 MatrixView<double> out) {
  detail::require_consistent(rows);
  detail::require_shape("the result", out, rows.segments.count(), rows.width());
  detail::require_separate(rows, out);
  detail::require_reachable(device, rows, out);
  device.backend().reduce(rows, detail::combining_op(op), {.out = out});
  if (detail::combining_op(op) == Op::sum && out.rows() * out.cols() > 0) {
    device.backend().finish_sums(detail::Sums<double>{op, rows.segments, 1, out});
  }
}

}  // namespace

void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     Op op, MatrixView<double> out) {
  reduce_rows(device, {.x = x, .segments = segments}, op, out);
}

void reduce_segments(const Device& device, MatrixView<const double> x, const Segments& segments,
                     const Factors& times, Op op, MatrixView<double> out,
                     const GemmOptions& options) {
  reduce_rows(device, {.x = x, .segments = segments, .times = times, .mode = options.mode}, op,
              out);
}

namespace detail {

Partials reduce_all(const Device& device, SegmentRows rows, Op op) {
  const std::array<Index, 2> all_rows{
      0, rows.segments.rows.empty() ? rows.x.rows() : std::ssize(rows.segments.rows)};
  const std::array<std::int32_t, 1> first_partial{~0};
  rows.segments.offsets = all_rows;
  return device.backend()
      .reduce(rows, op, {.of_segment = first_partial, .partial_count = 1})
      .partials;
}

}  // namespace detail
}  // namespace kinplace
