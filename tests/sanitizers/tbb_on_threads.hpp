// The parts of oneTBB that Kinplace uses, on plain threads. ThreadSanitizer cannot see how the
// installed oneTBB hands work from one thread to another, and would call each handover a race.
#pragma once

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names are oneTBB's.
namespace tbb {

namespace info {
inline int default_concurrency() {
  return 3;
}
}  // namespace info

namespace this_task_arena {
inline thread_local int threads = info::default_concurrency();

inline int max_concurrency() {
  return threads;
}
}  // namespace this_task_arena

class task_arena {
 public:
  explicit task_arena(int threads) : threads_(threads) {}

  [[nodiscard]] int max_concurrency() const { return threads_; }

  template <class Work>
  auto execute(const Work& work) const {
    const Restore restore{std::exchange(this_task_arena::threads, threads_)};
    return work();
  }

 private:
  struct Restore {
    int threads;
    ~Restore() { this_task_arena::threads = threads; }
  };

  int threads_;
};

struct task_group_context {
  enum Kind { isolated };
  explicit task_group_context(Kind /*kind*/ = isolated) {}
};

/// The indices are dealt out in turn. A shared counter would order the threads, and hide races.
template <class Index, class Body>
void parallel_for(Index first, Index last, Index step, const Body& body) {
  const task_arena arena(this_task_arena::max_concurrency());
  const Index threads = std::min<Index>(arena.max_concurrency(), (last - first + step - 1) / step);
  const auto run_share = [&](Index thread) {
    for (Index index = first + thread * step; index < last; index += threads * step) {
      arena.execute([&] { body(index); });
    }
  };
  std::vector<std::future<void>> others;
  for (Index thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, run_share, thread));
  }
  run_share(0);
  for (auto& other : others) {
    other.get();
  }
}

template <class Index, class Body>
void parallel_for(Index first, Index last, const Body& body,
                  const task_group_context& /*context*/ = task_group_context()) {
  parallel_for(first, last, Index{1}, body);
}

template <class Index>
struct blocked_range {
  Index first;
  Index last;
  Index grain;

  blocked_range(Index from, Index to, Index size) : first(from), last(to), grain(size) {}

  [[nodiscard]] Index begin() const { return first; }
  [[nodiscard]] Index end() const { return last; }
  [[nodiscard]] bool is_divisible() const { return last - first > grain; }
};

template <class Index, class Body>
void parallel_for(const blocked_range<Index>& range, const Body& body,
                  const task_group_context& /*context*/ = task_group_context()) {
  parallel_for(range.first, range.last, range.grain, [&](Index at) {
    body(blocked_range<Index>(at, at + std::min(range.grain, range.last - at), range.grain));
  });
}

struct global_control {
  enum Parameter { max_allowed_parallelism };
  global_control(Parameter /*parameter*/, std::size_t /*value*/) {}
};

inline bool is_current_task_group_canceling() {
  return false;
}

template <class Value>
class enumerable_thread_specific {
 public:
  Value& local() {
    const std::scoped_lock lock(mutex_);
    return values_[std::this_thread::get_id()];
  }

 private:
  std::mutex mutex_;
  std::map<std::thread::id, Value> values_;
};

}  // namespace tbb
// NOLINTEND(readability-identifier-naming)
