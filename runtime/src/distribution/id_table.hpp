#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "partition/scramble.hpp"

namespace kinplace::detail {

/// A hash table that numbers distinct ids from 0 in order of insertion, in under 20 bytes for each.
/// Abseil's and the standard library's maps are about as fast, but take 31 to 49.
class IdTable {
 public:
  explicit IdTable(std::size_t expected = 0)
      : slots_(std::bit_ceil(std::max<std::size_t>(2 * expected, 16)), -1) {
    ids_.reserve(expected);
  }

  /// Returns the id's number, and whether the id is new.
  std::pair<std::int32_t, bool> insert(std::int64_t id) {
    if (2 * ids_.size() >= slots_.size()) {
      grow();
    }
    std::int32_t& slot = slots_[slot_of(id)];
    if (slot >= 0) {
      return {slot, false};
    }
    ids_.push_back(id);
    slot = static_cast<std::int32_t>(ids_.size()) - 1;
    return {slot, true};
  }

  /// Returns the id's number, or -1 if it is absent.
  [[nodiscard]] std::int32_t find(std::int64_t id) const { return slots_[slot_of(id)]; }

  /// Returns the ids in the order of their numbers.
  [[nodiscard]] const std::vector<std::int64_t>& ids() const { return ids_; }

 private:
  [[nodiscard]] std::size_t slot_of(std::int64_t id) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = scramble(id) & mask;
    while (slots_[slot] >= 0 && ids_[slots_[slot]] != id) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  void grow() {
    slots_.assign(2 * slots_.size(), -1);
    for (std::int32_t number = 0; number < std::ssize(ids_); ++number) {
      slots_[slot_of(ids_[number])] = number;
    }
  }

  std::vector<std::int32_t> slots_;
  std::vector<std::int64_t> ids_;
};

}  // namespace kinplace::detail
