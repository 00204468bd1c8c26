#include "kernels/checks.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kernels/gpu_buffers.hpp"
#include "kernels/overlap.hpp"

namespace kinplace::detail {
namespace {

using std::to_string;

void require_offsets(std::span<const Index> offsets) {
  if (!offsets.empty() && offsets.front() != 0) {
    throw ShapeError("segment offsets start at " + to_string(offsets.front()) + ", not at 0");
  }
  const auto fall = std::ranges::adjacent_find(offsets, std::greater{});
  if (fall != offsets.end()) {
    throw ShapeError("segment " + to_string(fall - offsets.begin()) + " ends at offset " +
                     to_string(fall[1]) + ", before its start at " + to_string(fall[0]));
  }
}

void require_rows(const Segments& segments, Index row_count) {
  const Index listed = segments.rows.empty() ? row_count : std::ssize(segments.rows);
  if (segments.positions() > listed) {
    throw ShapeError("segments end at offset " + to_string(segments.positions()) +
                     ", but there are only " + to_string(listed) + " rows");
  }
  const auto outside = std::ranges::find_if(
      segments.rows, [&](std::int32_t row) { return row < 0 || row >= row_count; });
  if (outside != segments.rows.end()) {
    throw ShapeError("position " + to_string(outside - segments.rows.begin()) + " names row " +
                     to_string(*outside) + " of a matrix with " + to_string(row_count) + " rows");
  }
}

MatrixView<const double> all_elements(const Factors& factors) {
  if (factors.is_shared()) {
    return factors[0];
  }
  const Index size = factors.count() * factors.rows() * factors.cols();
  return row_major(std::span(factors[0].data(), size), 1, size);
}

}  // namespace

std::string shape_text(Index rows, Index cols) {
  return to_string(rows) + " x " + to_string(cols);
}

void require_element_count(std::size_t size, Index matrices, Index rows, Index cols) {
  Index needed = 0;
  if (matrices < 0 || rows < 0 || cols < 0 || __builtin_mul_overflow(rows, cols, &needed) ||
      __builtin_mul_overflow(needed, matrices, &needed) || static_cast<Index>(size) != needed) {
    throw ShapeError(to_string(size) + " elements cannot be viewed as " +
                     (matrices == 1 ? "" : to_string(matrices) + " x ") + shape_text(rows, cols));
  }
}

void require_block(Index rows, Index cols, Index top, Index left, Index height, Index width) {
  if (top < 0 || left < 0 || height < 0 || width < 0 || height > rows - top ||
      width > cols - left) {
    throw ShapeError("a block of " + shape_text(height, width) + " at (" + to_string(top) + ", " +
                     to_string(left) + ") reaches outside a matrix of " + shape_text(rows, cols));
  }
}

void require_strides(std::size_t size, Index rows, Index cols, Index row_stride, Index col_stride) {
  Index down = 0;
  Index across = 0;
  Index count = 0;
  const auto last = static_cast<Index>(size) - 1;
  if (std::min({rows, cols, row_stride, col_stride}) < 0 ||
      __builtin_mul_overflow(rows, cols, &count) ||
      (count > 0 && (__builtin_mul_overflow(rows - 1, row_stride, &down) ||
                     __builtin_mul_overflow(cols - 1, col_stride, &across) || down > last ||
                     across > last - down))) {
    throw ShapeError(to_string(size) + " elements cannot be viewed as " + shape_text(rows, cols) +
                     " with strides " + to_string(row_stride) + " and " + to_string(col_stride));
  }
}

void require_segments(const Segments& segments, Index row_count) {
  require_on_host("segments", {segments.offsets.data(), segments.rows.data()});
  require_offsets(segments.offsets);
  require_rows(segments, row_count);
}

void require_consistent(const SegmentRows& rows) {
  require_segments(rows.segments, rows.x.rows());
  require_fitting_factors(rows);
}

void require_fitting_factors(const SegmentRows& rows) {
  if (!rows.times) {
    return;
  }
  const Factors& times = *rows.times;
  require_inner_sizes(rows.x, {times.rows(), times.cols()});
  if (!times.is_shared() && times.count() != rows.segments.count()) {
    throw ShapeError("there are " + to_string(times.count()) + " matrices for " +
                     to_string(rows.segments.count()) + " segments");
  }
}

void require_inner_sizes(Shape a, Shape b) {
  if (a.cols != b.rows) {
    throw ShapeError("cannot multiply " + shape_text(a.rows, a.cols) + " by " +
                     shape_text(b.rows, b.cols) + ": the inner sizes differ");
  }
}

void require_shape(std::string_view name, Shape shape, Index rows, Index cols) {
  if (shape.rows != rows || shape.cols != cols) {
    throw ShapeError(std::string(name) + " is " + shape_text(shape.rows, shape.cols) +
                     " but must be " + shape_text(rows, cols));
  }
}

void require_separate(const SegmentRows& rows, MatrixView<const double> out) {
  const Segments& segments = rows.segments;
  require_separate({rows.x, rows.times ? all_elements(*rows.times) : MatrixView<const double>{},
                    as_matrix(segments.offsets), as_matrix(segments.rows)},
                   out);
}

}  // namespace kinplace::detail
