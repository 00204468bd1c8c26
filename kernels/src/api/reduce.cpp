#include <array>
#include <vector>

#include <kinplace/kernels/reduce.hpp>

#include "api/checks.hpp"

namespace kinplace {
namespace {

void reduce_rows(const Device& device, const detail::SegmentRows& rows, Op op,
                 MatrixView<double> out) {
  detail::require_consistent(rows);
  detail::require_shape("the result", out, rows.segments.count(), rows.width());
  detail::require_separate(rows, out);
  device.backend().reduce(rows, detail::combining_op(op), {.out = out});
  for (Index segment = 0; segment < out.rows(); ++segment) {
    detail::finish_row(op, out, segment, rows.segments.size(segment));
  }
}

}  // namespace

double reduce(const Device& device, std::span<const double> values, Op op) {
  // Back ends work across columns, so most of the array goes to them as a wide matrix.
  constexpr Index width = 32;
  const Index full_rows = std::ssize(values) / width;
  const detail::Partials columns = detail::reduce_all(
      device, {.x = row_major(values.first(full_rows * width), full_rows, width)},
      detail::combining_op(op));

  std::vector<double> terms = columns.terms(0);
  terms.insert(terms.end(), values.begin() + full_rows * width, values.end());
  const std::array<Index, 2> all_terms{0, std::ssize(terms)};
  std::array<double, 1> combined{};
  device.backend().reduce(
      {.x = row_major(terms, std::ssize(terms), 1), .segments = {.offsets = all_terms}},
      detail::combining_op(op), {.out = row_major(combined, 1, 1)});
  return detail::finish(op, combined[0], std::ssize(values));
}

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
