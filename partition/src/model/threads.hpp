#pragma once

#include <algorithm>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace kinplace::detail {

/// Calls work() so that its parallel loops use at most `threads` threads (0 for every core).
template <class Work>
void on_threads(int threads, const Work& work) {
  const int cores = tbb::this_task_arena::max_concurrency();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute(work);
}

/// Calls work(begin, end) on ranges that cover [0, count), on at most `threads` threads (0 for
/// every core). A small count runs on the calling thread.
template <class Index, class Work>
void for_ranges(Index count, int threads, const Work& work) {
  const tbb::blocked_range<Index> all(0, count, 1 << 15);
  if (threads == 1 || !all.is_divisible()) {
    work(Index{0}, count);
    return;
  }
  on_threads(threads, [&] {
    tbb::parallel_for(all, [&](const auto& range) { work(range.begin(), range.end()); });
  });
}

}  // namespace kinplace::detail
