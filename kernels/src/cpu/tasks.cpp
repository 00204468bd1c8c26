#include "cpu/tasks.hpp"

#include <algorithm>

namespace kinplace::detail {
namespace {

constexpr Index tasks_per_thread = 16;
constexpr Index least_task_operations = 1 << 15;
// Loading a segment's own factor from memory takes about as long as multiplying this many rows.
constexpr Index factor_cost_in_rows = 12;

}  // namespace

std::vector<Task> make_tasks(const SegmentRows& rows, int threads) {
  const Segments& segments = rows.segments;
  const Index segment_cost = rows.times && !rows.times->is_shared() ? factor_cost_in_rows : 1;
  const Index row_operations = (rows.width() + 1) * (rows.times ? rows.x.cols() / 8 + 1 : 1);
  const Index cost = segments.positions() + segment_cost * segments.count();
  const Index grain = std::max(
      {cost / (tasks_per_thread * threads), least_task_operations / row_operations, Index{96}});
  if (threads == 1 || cost <= grain) {
    return {{.end_segment = segments.count(), .end = segments.positions()}};
  }

  std::vector<Task> tasks;
  Index filled = grain;  // of the last task
  for (Index segment = 0; segment < segments.count(); ++segment) {
    const Index begin = segments.offsets[segment];
    const Index end = segments.offsets[segment + 1];
    if (end - begin > 2 * grain) {
      for (Index piece = begin; piece < end; piece += grain) {
        tasks.push_back({segment, segment + 1, piece, std::min(piece + grain, end), true});
      }
      filled = grain;
      continue;
    }
    if (filled >= grain) {
      tasks.push_back({.first_segment = segment, .begin = begin});
      filled = 0;
    }
    tasks.back().end_segment = segment + 1;
    tasks.back().end = end;
    filled += end - begin + segment_cost;
  }
  return tasks;
}

}  // namespace kinplace::detail
