#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::detail {

/// Stores statements that pair each entity of one list with each of another. A few kilobytes of
/// them can expand beyond any memory, so only the lists are kept until the whole file is counted.
class Pairings {
 public:
  /// Pairs each of `firsts` with each of `seconds`. Throws InputError if that makes too many pairs.
  void add(std::span<const EntityIndex> firsts, std::span<const EntityIndex> seconds,
           std::string_view file_name, std::int64_t line);

  [[nodiscard]] std::int64_t pair_count() const { return pair_count_; }

  /// Calls visit(statement, first, second) for each pair, in order. Statements count from 0.
  template <class Visit>
  void for_each(Visit visit) const {
    std::span<const EntityIndex> rest = entities_;
    for (std::size_t statement = 0; statement < sizes_.size(); ++statement) {
      const auto [firsts, seconds] = sizes_[statement];
      for (const EntityIndex first : rest.first(firsts)) {
        for (const EntityIndex second : rest.subspan(firsts, seconds)) {
          visit(statement, first, second);
        }
      }
      rest = rest.subspan(firsts + seconds);
    }
  }

  /// Returns the statement that makes the pair with this index.
  [[nodiscard]] std::size_t statement_of(std::int64_t pair) const;

 private:
  struct Sizes {
    std::int32_t firsts = 0;
    std::int32_t seconds = 0;
  };

  std::vector<Sizes> sizes_;
  std::vector<EntityIndex> entities_;
  std::int64_t pair_count_ = 0;
  /// The number of pairs from statements with several entities on both sides.
  std::int64_t crossed_count_ = 0;
};

}  // namespace kinplace::detail
