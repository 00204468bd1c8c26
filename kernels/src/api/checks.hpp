// Checks of kernel arguments. Each throws ShapeError with the offending values.
#pragma once

#include <string>
#include <string_view>

#include "backend.hpp"

namespace kinplace::detail {

/// As in "3 x 4".
[[nodiscard]] std::string shape_text(Index rows, Index cols);

/// The segments are well formed and within `x`, and the factors fit both.
void require_consistent(const SegmentRows& rows);
void require_fitting_factors(const SegmentRows& rows);

void require_shape(std::string_view name, MatrixView<const double> view, Index rows, Index cols);

/// `out` shares no element with the rows or their factors.
void require_separate(const SegmentRows& rows, MatrixView<const double> out);

}  // namespace kinplace::detail
