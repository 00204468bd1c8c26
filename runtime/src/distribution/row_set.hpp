#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

/// A set of rows as a bitmap, which also numbers its members in ascending order. Building it takes
/// a step for each member, and one for every 64 rows.
class RowSet {
 public:
  RowSet() = default;

  /// Calls for_each(add), which must call add(row) for each member. Members are below `row_count`.
  template <class ForEach>
  RowSet(Index row_count, const ForEach& for_each)
      : words_(row_count / 64 + 1), members_before_(words_.size()) {
    for_each([&](std::uint32_t row) { words_[row / 64] |= bit(row); });
    for (std::int32_t word = 0; word < std::ssize(words_); ++word) {
      members_before_[word] = static_cast<std::int32_t>(members_.size());
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        members_.push_back(64 * word + std::countr_zero(bits));
      }
    }
  }

  /// Returns the members in ascending order.
  [[nodiscard]] const std::vector<std::int32_t>& members() const { return members_; }
  [[nodiscard]] bool contains(std::uint32_t row) const {
    return (words_[row / 64] & bit(row)) != 0;
  }
  /// Returns a member's position in members().
  [[nodiscard]] std::int32_t position(std::uint32_t row) const {
    return members_before_[row / 64] + std::popcount(words_[row / 64] & (bit(row) - 1));
  }

 private:
  [[nodiscard]] static std::uint64_t bit(std::uint32_t row) { return std::uint64_t{1} << row % 64; }

  std::vector<std::uint64_t> words_;
  std::vector<std::int32_t> members_before_;
  std::vector<std::int32_t> members_;
};

}  // namespace kinplace::detail
