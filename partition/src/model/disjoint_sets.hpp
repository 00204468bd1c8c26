#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <vector>

namespace kinplace::detail {

/// Union-find with path halving, which several threads may use at once. A set is named by its least
/// element, so the result does not depend on the order of the calls.
class DisjointSets {
 public:
  explicit DisjointSets(std::int32_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  [[nodiscard]] std::int32_t find(std::int32_t element) {
    for (std::int32_t above = load(element); above != element; above = load(element)) {
      const std::int32_t next = load(above);
      if (next == above) {
        return above;
      }
      std::atomic_ref(parents_[element]).store(next, std::memory_order_relaxed);
      element = next;
    }
    return element;
  }

  void join(std::int32_t one, std::int32_t other) {
    while ((one = find(one)) != (other = find(other))) {
      std::int32_t greater = std::max(one, other);
      if (std::atomic_ref(parents_[greater])
              .compare_exchange_weak(greater, std::min(one, other), std::memory_order_relaxed)) {
        return;
      }
    }
  }

 private:
  [[nodiscard]] std::int32_t load(std::int32_t element) {
    return std::atomic_ref(parents_[element]).load(std::memory_order_relaxed);
  }

  std::vector<std::int32_t> parents_;
};

}  // namespace kinplace::detail
