#include "kernels/workers.hpp"

#include <algorithm>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace kinplace::detail {

struct Workers::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

// The arena is capped because oneTBB prints a warning if asked for more threads than cores.
Workers::Workers(int count)
    : count_(count == 0 ? tbb::info::default_concurrency() : count),
      arena_(std::make_shared<Arena>(std::min(count_, tbb::info::default_concurrency()))) {}

int Workers::running() const {
  return arena_ ? arena_->max_concurrency() : 1;
}

void Workers::share(Index items, const std::function<void(int, WorkQueue&)>& work) const {
  WorkQueue queue(items);
  if (const auto threads = static_cast<int>(std::min<Index>(count_, items)); threads <= 1) {
    work(0, queue);
  } else {
    arena_->execute(
        [&] { tbb::parallel_for(0, threads, [&](int thread) { work(thread, queue); }); });
  }
}

}  // namespace kinplace::detail
