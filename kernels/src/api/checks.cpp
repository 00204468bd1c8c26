#include "api/checks.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>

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

/// The memory of a view: `count` runs of `length` elements, `pitch` apart.
struct Footprint {
  Index first = 0;
  Index count = 0;
  Index length = 0;
  Index pitch = 0;

  explicit Footprint(MatrixView<const double> view) {
    if (view.col_stride() != 1) {
      view = transposed(view);
    }
    first = static_cast<Index>(reinterpret_cast<std::uintptr_t>(view.data()) / sizeof(double));
    count = view.cols() == 0 ? 0 : view.rows();
    length = view.cols();
    pitch = std::max(view.row_stride(), length);
  }

  [[nodiscard]] Index end() const { return first + (count - 1) * pitch + length; }

  [[nodiscard]] bool meets(Index begin, Index stop) const {
    // The first run that ends after `begin` is the only one that needs a look.
    const Index run = begin < first + length ? 0 : (begin - first - length) / pitch + 1;
    return run < count && first + run * pitch < stop;
  }
};

/// Exact, so that two blocks side by side in one matrix count as separate.
bool overlap(const Footprint& a, const Footprint& b) {
  if (a.count == 0 || b.count == 0 || a.end() <= b.first || b.end() <= a.first) {
    return false;
  }
  for (Index run = 0; run < a.count; ++run) {
    if (b.meets(a.first + run * a.pitch, a.first + run * a.pitch + a.length)) {
      return true;
    }
  }
  return false;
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

void require_consistent(const SegmentRows& rows) {
  require_offsets(rows.segments.offsets);
  require_rows(rows.segments, rows.x.rows());
  require_fitting_factors(rows);
}

void require_fitting_factors(const SegmentRows& rows) {
  if (!rows.times) {
    return;
  }
  const Factors& times = *rows.times;
  if (times.rows() != rows.x.cols()) {
    throw ShapeError("cannot multiply " + shape_text(rows.x.rows(), rows.x.cols()) + " by " +
                     shape_text(times.rows(), times.cols()) + ": the inner sizes differ");
  }
  if (!times.is_shared() && times.count() != rows.segments.count()) {
    throw ShapeError("there are " + to_string(times.count()) + " matrices for " +
                     to_string(rows.segments.count()) + " segments");
  }
}

void require_shape(std::string_view name, MatrixView<const double> view, Index rows, Index cols) {
  if (view.rows() != rows || view.cols() != cols) {
    throw ShapeError(std::string(name) + " is " + shape_text(view.rows(), view.cols()) +
                     " but must be " + shape_text(rows, cols));
  }
}

void require_separate(const SegmentRows& rows, MatrixView<const double> out) {
  const Footprint written(out);
  if (overlap(written, Footprint(rows.x)) ||
      (rows.times && overlap(written, Footprint(all_elements(*rows.times))))) {
    throw ShapeError("the output of " + shape_text(out.rows(), out.cols()) +
                     " overlaps an input; give it memory of its own");
  }
}

}  // namespace kinplace::detail
