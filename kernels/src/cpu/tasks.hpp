#pragma once

#include <vector>

#include "backend.hpp"

namespace kinplace::detail {

/// A thread's unit of work: whole segments, or a piece of one long segment.
struct Task {
  Index first_segment = 0;
  Index end_segment = 0;
  Index begin = 0;  ///< Positions.
  Index end = 0;
  bool is_piece = false;
};

/// Covers all segments in order, with several tasks of similar cost for each thread, or with one
/// task where threads would not repay their start.
[[nodiscard]] std::vector<Task> make_tasks(const SegmentRows& rows, int threads);

}  // namespace kinplace::detail
