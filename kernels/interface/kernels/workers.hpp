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

/// The threads of a device.
class Workers {
 public:
  /// Just the calling thread.
  Workers() = default;
  /// 0 means one for every core that the process may run on.
  explicit Workers(int count);

  /// How many ways work is divided, and how many of those run at once.
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int running() const;

  /// Calls `work` once on each of up to count() threads, with that thread's number and a common
  /// queue of `items`. Passes on an exception from any of them.
  void share(Index items, const std::function<void(int, WorkQueue&)>& work) const;

 private:
  struct Arena;

  int count_ = 1;
  std::shared_ptr<Arena> arena_;
};

}  // namespace kinplace::detail
