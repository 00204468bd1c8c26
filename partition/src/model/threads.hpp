#pragma once

#include <algorithm>
#include <cstddef>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace kinplace::detail {

/// Returns how many threads run where the user allows `threads`, which is 0 for every core.
[[nodiscard]] inline int usable_threads(int threads) {
  const int cores = tbb::this_task_arena::max_concurrency();
  return threads > 0 ? std::min(threads, cores) : cores;
}

/// Calls work() so that its parallel loops use at most `threads` threads (0 for every core).
template <class Work>
void on_threads(int threads, const Work& work) {
  tbb::task_arena(usable_threads(threads)).execute(work);
}

/// Calls work(begin, end) on ranges that cover [0, count), on at most `threads` threads (0 for
/// every core). A count of at most `grain` is not split, and runs on the calling thread.
template <class Index, class Work>
void for_ranges(Index count, int threads, const Work& work, int grain = 1 << 15) {
  const tbb::blocked_range<Index> all(0, count, grain);
  if (threads == 1 || !all.is_divisible()) {
    work(Index{0}, count);
    return;
  }
  on_threads(threads, [&] {
    tbb::parallel_for(all, [&](const auto& range) { work(range.begin(), range.end()); });
  });
}

/// Calls work(task) for each task in [0, count), on at most `threads` threads.
template <class Work>
void for_tasks(std::size_t count, int threads, const Work& work) {
  const auto run = [&](std::size_t begin, std::size_t end) {
    for (std::size_t task = begin; task < end; ++task) {
      work(task);
    }
  };
  for_ranges(count, threads, run, 1);
}

}  // namespace kinplace::detail
