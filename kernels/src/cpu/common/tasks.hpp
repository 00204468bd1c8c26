#pragma once

#include <vector>

#include <kinplace/kernels/segments.hpp>

namespace kinplace::detail {

/// A thread's unit of work: whole segments, or a piece of one long segment.
struct Task {
  Index first_segment = 0;
  Index end_segment = 0;
  Index begin = 0;  ///< Positions.
  Index end = 0;
  bool is_piece = false;
};

struct TaskCosts {
  Index row_operations = 1;  ///< Roughly, for one position.
  Index segment_rows = 1;    ///< What starting a segment costs, counted in positions.
  Index repeats = 1;         ///< How often each task is run, on different columns.
};

/// Covers all segments in order, with several tasks of similar cost for each thread, or with one
/// task where threads would not repay their start.
[[nodiscard]] std::vector<Task> make_tasks(const Segments& segments, TaskCosts costs, int threads);

}  // namespace kinplace::detail
