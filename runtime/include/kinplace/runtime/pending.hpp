// The handle of a nonblocking operation, which lets a rank compute while messages travel:
//
//   Pending<double> total = cells.begin_total(mass, Op::sum);
//   do_local_work();
//   double total_mass = total.wait();
#pragma once

#include <functional>
#include <stdexcept>
#include <utility>

namespace kinplace {

/// An operation in progress. Do not touch its arrays until wait() returns. Several may be in
/// progress at once, if all ranks begin them in the same order and wait in the same order.
template <class Result>
class [[nodiscard]] Pending {
 public:
  /// For the library's own use.
  explicit Pending(std::function<Result()> finish) : finish_(std::move(finish)) {}

  Pending(Pending&& other) noexcept : finish_(std::exchange(other.finish_, nullptr)) {}
  Pending& operator=(Pending&&) = delete;

  /// Waits if wait() has not been called, and discards the result or error.
  ~Pending() {
    try {
      if (finish_) {
        wait();
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  }

  /// Collective. Returns or throws what the blocking form of the operation would. Call it once.
  Result wait() {
    if (!finish_) {
      throw std::logic_error("this operation has been waited for already");
    }
    return std::exchange(finish_, nullptr)();
  }

 private:
  std::function<Result()> finish_;
};

}  // namespace kinplace
