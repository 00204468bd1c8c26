// Lets one thread stop the planning or scoring that another has started. The working thread watches
// a flag, and the planner's parallel loops hand that flag on to their tasks:
//
//   const WatchedFlag watched(&stop);
//   Plan plan = make_plan(hierarchy, machine);  // throws Interrupted soon after `stop` is set
#pragma once

#include <atomic>
#include <stdexcept>
#include <utility>

namespace kinplace::detail {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("the work was interrupted") {}
};

/// While this lives, the work on its thread stops once `flag` is set. The flag may be null.
class WatchedFlag {
 public:
  using Flag = std::atomic<bool>;

  explicit WatchedFlag(const Flag* flag) : outer_(std::exchange(current_, flag)) {}
  WatchedFlag(const WatchedFlag&) = delete;
  WatchedFlag& operator=(const WatchedFlag&) = delete;
  ~WatchedFlag() { current_ = outer_; }

  /// Returns the flag that this thread watches, or null.
  [[nodiscard]] static const Flag* current() { return current_; }

 private:
  static inline thread_local const Flag* current_ = nullptr;  // NOLINT(*-identifier-naming)
  const Flag* outer_;
};

/// Throws Interrupted if the flag that this thread watches is set.
inline void stop_if_interrupted() {
  const WatchedFlag::Flag* flag = WatchedFlag::current();
  if (flag != nullptr && flag->load(std::memory_order_relaxed)) {
    throw Interrupted();
  }
}

}  // namespace kinplace::detail
