// Checks of kernel arguments. Each throws ShapeError with the offending values.
#pragma once

#include <string>
#include <string_view>

#include "kernels/backend.hpp"

namespace kinplace::detail {

/// Returns text such as "3 x 4".
[[nodiscard]] std::string shape_text(Index rows, Index cols);

struct Shape {
  Index rows;
  Index cols;

  Shape(Index row_count, Index col_count) : rows(row_count), cols(col_count) {}
  template <class T>
  Shape(const MatrixView<T>& view) : Shape(view.rows(), view.cols()) {}
};

/// Checks that the segments are well formed and lie within a matrix of `row_count` rows.
void require_segments(const Segments& segments, Index row_count);

/// Checks the segments against `rows.x`, and that the factors fit both.
void require_consistent(const SegmentRows& rows);
void require_fitting_factors(const SegmentRows& rows);

void require_inner_sizes(Shape a, Shape b);
void require_shape(std::string_view name, Shape shape, Index rows, Index cols);

/// Checks that `out` shares no element with the rows or their factors.
void require_separate(const SegmentRows& rows, MatrixView<const double> out);

}  // namespace kinplace::detail
