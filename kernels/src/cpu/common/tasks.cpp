#include "cpu/common/tasks.hpp"

#include <algorithm>

#include "cpu/common/buffer.hpp"

namespace kinplace::detail {
namespace {

constexpr Index tasks_per_thread = 16;
constexpr Index least_task_operations = 1 << 15;

/// Returns the last segment that starts less than `grain` of cost after the start of `first`.
Index last_within(const Segments& segments, Index first, Index grain, Index segment_rows) {
  const auto rest = segments.offsets.subspan(first, segments.count() - first);
  const auto beyond = std::ranges::partition_point(rest, [&](const Index& offset) {
    return offset - rest.front() + (&offset - rest.data()) * segment_rows < grain;
  });
  return first + (beyond - rest.begin()) - 1;
}

}  // namespace

std::vector<Task> make_tasks(const Segments& segments, TaskCosts costs, int threads) {
  const Index cost = segments.positions() + costs.segment_rows * segments.count();
  const Index grain =
      std::max({divide_up(cost, divide_up(tasks_per_thread * threads, costs.repeats)),
                least_task_operations / costs.row_operations, Index{96}});
  if (threads == 1 || cost <= grain) {
    return {{.end_segment = segments.count(), .end = segments.positions()}};
  }

  const auto offsets = segments.offsets;
  std::vector<Task> tasks;
  for (Index first = 0; first < segments.count();) {
    const Index last = last_within(segments, first, grain, costs.segment_rows);
    const bool is_long = segments.size(last) > grain + grain / 2;
    if (const Index end = is_long ? last : last + 1; end > first) {
      tasks.push_back({first, end, offsets[first], offsets[end]});
    }
    for (Index piece = offsets[last]; is_long && piece < offsets[last + 1]; piece += grain) {
      tasks.push_back({last, last + 1, piece, std::min(piece + grain, offsets[last + 1]), true});
    }
    first = last + 1;
  }
  return tasks;
}

}  // namespace kinplace::detail
