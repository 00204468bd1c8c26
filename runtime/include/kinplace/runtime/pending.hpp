#pragma once

#include <functional>
#include <stdexcept>
#include <utility>

namespace kinplace {

/// An operation under way. Leave its arrays alone until wait() returns. Several may be under way
/// at once, if all ranks begin them in one order and wait for them in one order.
template <class Result>
class [[nodiscard]] Pending {
 public:
  /// For the library's own use.
  explicit Pending(std::function<Result()> finish) : finish_(std::move(finish)) {}

  Pending(Pending&& other) noexcept : finish_(std::exchange(other.finish_, nullptr)) {}
  Pending& operator=(Pending&&) = delete;

  /// Waits, if that is still to do, and drops the result or error.
  ~Pending() {
    try {
      if (finish_) {
        wait();
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  }

  /// Collective, and once only. Returns or throws what the plain form of the operation does.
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
