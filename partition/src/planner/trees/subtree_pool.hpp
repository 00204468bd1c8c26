// A subset-sum heuristic for sibling subtrees. It takes the heaviest that fit, and backtracks a
// bounded number of times. After one sort, a subset costs time for its own size, so a family of a
// million can be cut into thousands of pieces.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/trees/forest.hpp"

namespace kinplace::detail {

/// Sibling subtrees from which subsets of a wanted weight are taken, one after another.
class SubtreePool {
 public:
  struct Item {
    Weight weight;
    Position position;
  };

  struct Subset {
    std::vector<std::int32_t> slots;
    Weight weight = 0;
  };

  explicit SubtreePool(std::vector<Item> items);

  /// Returns the weight of the heaviest item left, or 0.
  [[nodiscard]] Weight heaviest();
  /// Returns the heaviest subset within `room` that a short backtracking search finds.
  [[nodiscard]] Subset fullest_subset(Weight room);
  /// Removes the subset from the pool.
  std::vector<Position> take(const Subset& subset);

 private:
  std::int32_t next_left(std::int32_t slot);
  std::int32_t next_within(std::int32_t slot, Weight room);

  std::vector<Item> items_;         ///< The items, heaviest first.
  std::vector<std::int32_t> next_;  ///< Links that skip taken slots, with a sentinel at the end.
};

}  // namespace kinplace::detail
