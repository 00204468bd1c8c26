#include "planner/core/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

namespace kinplace::detail {

void run_tasks(std::int32_t count, const void* work, void (*run)(const void*, std::int32_t)) {
  const auto run_task = [=, flag = WatchedFlag::current()](std::int32_t task) {
    const WatchedFlag watched(flag);
    stop_if_interrupted();
    run(work, task);
  };
  // In the default context, an exception in an outer loop would make this one return early, and its
  // caller would go on with half a result.
  tbb::task_group_context whole(tbb::task_group_context::isolated);
  tbb::parallel_for(0, count, run_task, whole);
}

}  // namespace kinplace::detail
