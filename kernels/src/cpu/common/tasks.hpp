#pragma once

#include <vector>

#include <kinplace/kernels/segments.hpp>

namespace kinplace::detail {

/// A thread's unit of work: whole segments, or a piece of one long segment.
struct Task {
  Index first_segment = 0;
  Index end_segment = 0;
  Index begin = 0;  ///< The task covers the positions [begin, end).
  Index end = 0;
  bool is_piece = false;
};

struct TaskCosts {
  Index row_operations = 1;  ///< The approximate work for one position.
  Index segment_rows = 1;    ///< The cost of starting a segment, counted in positions.
  Index repeats = 1;         ///< How often each task is run, on different columns.
};

/// Divides the segments, in order, into several tasks of similar cost for each thread. Returns one
/// task if the work is too small to be worth starting threads.
[[nodiscard]] std::vector<Task> make_tasks(const Segments& segments, TaskCosts costs, int threads);

}  // namespace kinplace::detail
