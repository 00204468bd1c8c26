#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "partition/scramble.hpp"

namespace kinplace::detail {

/// A hash table that finds an id's position in an array of distinct ids, which the caller keeps and
/// passes to every call. It takes 8 to 16 bytes for each id, and none for a first run of
/// consecutive ids. Ids that are close together share a cache line.
class IdIndex {
 public:
  IdIndex() = default;
  /// `expected` is the size that the array will reach, if that is known.
  explicit IdIndex(std::size_t expected) : expected_(expected) {}

  /// Returns the id's position, or -1 if it is absent.
  [[nodiscard]] std::int32_t find(std::span<const std::int64_t> ids, std::int64_t id) const {
    if (consecutive_ > 0 && distance(ids[0], id) < consecutive_) {
      return static_cast<std::int32_t>(distance(ids[0], id));
    }
    return slots_.empty() ? -1 : slots_[slot_of(ids, id)];
  }

  /// Adds the ids that have been appended since the last call. Stops at one that the array holds
  /// already, and returns its position. Otherwise it returns -1.
  std::int32_t extend(std::span<const std::int64_t> ids) {
    while (slots_.empty() && count_ < ids.size() && distance(ids[0], ids[count_]) == count_) {
      consecutive_ = ++count_;
    }
    if (2 * (ids.size() - consecutive_) > slots_.size()) {
      const std::size_t hashed = std::max(ids.size(), expected_) - consecutive_;
      slots_.assign(std::bit_ceil(std::max<std::size_t>(2 * hashed, 16)), -1);
      count_ = consecutive_;
    }
    for (; count_ < ids.size(); ++count_) {
      if (constexpr std::size_t ahead = 16; count_ + ahead < ids.size()) {
        __builtin_prefetch(&slots_[first_slot(ids[count_ + ahead])]);
      }
      std::int32_t& slot = slots_[slot_of(ids, ids[count_])];
      if (slot >= 0 || distance(ids[0], ids[count_]) < consecutive_) {
        return static_cast<std::int32_t>(count_);
      }
      slot = static_cast<std::int32_t>(count_);
    }
    return -1;
  }

 private:
  [[nodiscard]] static std::uint64_t distance(std::uint64_t from, std::uint64_t to) {
    return to - from;
  }
  [[nodiscard]] std::size_t first_slot(std::uint64_t id) const {
    return (scramble(id / 16) + id) & (slots_.size() - 1);
  }
  [[nodiscard]] std::size_t slot_of(std::span<const std::int64_t> ids, std::int64_t id) const {
    std::size_t slot = first_slot(id);
    while (slots_[slot] >= 0 && ids[slots_[slot]] != id) {
      slot = (slot + 17) & (slots_.size() - 1);  // past the run of 16 ids that may lie here
    }
    return slot;
  }

  std::size_t expected_ = 0;
  std::size_t count_ = 0;
  std::size_t consecutive_ = 0;
  std::vector<std::int32_t> slots_;
};

/// A hash table that numbers distinct ids from 0 in order of insertion, in about 20 bytes for each.
/// Abseil's and the standard library's maps are about as fast, but take 31 to 49.
class IdTable {
 public:
  explicit IdTable(std::size_t expected = 0) : index_(expected) { ids_.reserve(expected); }

  /// Returns the id's number, and whether the id is new.
  std::pair<std::int32_t, bool> insert(std::int64_t id) {
    if (const std::int32_t number = find(id); number >= 0) {
      return {number, false};
    }
    ids_.push_back(id);
    index_.extend(ids_);
    return {static_cast<std::int32_t>(ids_.size()) - 1, true};
  }

  /// Returns the id's number, or -1 if it is absent.
  [[nodiscard]] std::int32_t find(std::int64_t id) const { return index_.find(ids_, id); }

  /// Returns the ids in the order of their numbers.
  [[nodiscard]] const std::vector<std::int64_t>& ids() const { return ids_; }

 private:
  IdIndex index_;
  std::vector<std::int64_t> ids_;
};

}  // namespace kinplace::detail
