#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "model/huge_pages.hpp"

namespace kinplace::detail {

/// Union-find with path halving, which several threads may use at once. A set is named by its least
/// element, so the result does not depend on the order of the calls.
class DisjointSets {
 public:
  explicit DisjointSets(std::int32_t size) {
    assign_huge(parents_, size, 0);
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

  /// Returns the set of each element. Sets are numbered from 0, in the order of their least ones.
  [[nodiscard]] std::vector<std::int32_t> labels() && {
    std::int32_t count = 0;
    for (std::int32_t element = 0; element < std::ssize(parents_); ++element) {
      parents_[element] = parents_[element] == element ? count++ : parents_[parents_[element]];
    }
    return std::move(parents_);
  }

 private:
  [[nodiscard]] std::int32_t load(std::int32_t element) {
    return std::atomic_ref(parents_[element]).load(std::memory_order_relaxed);
  }

  std::vector<std::int32_t> parents_;
};

}  // namespace kinplace::detail
