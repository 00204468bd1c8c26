#pragma once

#include <tbb/task_group.h>

namespace kinplace::detail {

/// The context for each of the planner's parallel loops. By default, an exception in an outer loop
/// makes the inner loops of other threads return early, and their callers go on with half a result.
struct WholeLoop : tbb::task_group_context {
  WholeLoop() : task_group_context(isolated) {}
};

}  // namespace kinplace::detail
