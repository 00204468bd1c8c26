#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "partition/scramble.hpp"

namespace kinplace::detail {

/// Random numbers that are the same with every standard library, which those of <random>'s
/// distributions are not. Parallel tasks each take a `branch`, so no draw depends on timing.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  /// Returns a number from 0 to `bound` - 1.
  std::int32_t below(std::int64_t bound) {
    return static_cast<std::int32_t>(((next() >> 32) * static_cast<std::uint64_t>(bound)) >> 32);
  }

  /// Returns an independent stream for each `index`, without advancing this one.
  [[nodiscard]] Random branch(std::uint64_t index) const {
    return Random(scramble(state_ ^ scramble(index + 1)));
  }

  /// Returns an independent stream, and advances this one.
  Random fork() { return Random(next()); }

  void shuffle(std::span<std::int32_t> items) {
    for (auto size = std::ssize(items); size > 1; --size) {
      std::swap(items[size - 1], items[below(size)]);
    }
  }

  std::vector<std::int32_t> permutation(std::int32_t size) {
    std::vector<std::int32_t> items(size);
    std::iota(items.begin(), items.end(), 0);
    shuffle(items);
    return items;
  }

 private:
  std::uint64_t state_;
};

}  // namespace kinplace::detail
