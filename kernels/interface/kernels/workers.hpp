#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

/// Hands out the numbers of a call's work items to its threads.
class WorkQueue {
 public:
  explicit WorkQueue(Index count) : count_(count) {}

  [[nodiscard]] std::optional<Index> take() {
    const Index next = taken_++;
    return next < count_ ? std::optional(next) : std::nullopt;
  }

 private:
  Index count_;
  std::atomic<Index> taken_ = 0;
};

/// The thread pool of a CPU device.
class Workers {
 public:
  /// Uses only the calling thread.
  Workers() = default;
  /// Uses `count` threads; 0 means one for every core that the process may run on.
  explicit Workers(int count);

  /// Work is divided count() ways, and running() of those threads can run at once.
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int running() const;

  /// Calls `work` once on each of up to count() threads, with the thread's number and a shared
  /// queue of `items` work items. Rethrows an exception from any of them.
  void share(Index items, const std::function<void(int, WorkQueue&)>& work) const;

 private:
  struct Arena;

  int count_ = 1;
  std::shared_ptr<Arena> arena_;
};

}  // namespace kinplace::detail
