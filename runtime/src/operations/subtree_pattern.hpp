#pragma once

#include <cstdint>
#include <vector>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

class CardSubtrees;

/// One step of a post-order walk that visits the largest child first, which keeps the stack of
/// unfinished results within 32 levels for any tree.
struct Visit {
  enum class Then : std::uint8_t {
    keep,     ///< The first child's result stays on the stack as the start of its parent's.
    merge,    ///< A later child's result is merged into the one below it on the stack.
    hand_up,  ///< The result of a fragment's top leaves the stack.
  };

  std::int32_t row = 0;
  std::int32_t result = -1;  ///< Its row of the result, or -1 if it is not a parent.
  std::int32_t inflow = -1;  ///< Its row among the totals of children on other ranks, or -1.
  bool is_leaf = true;       ///< Whether it has no children on this rank.
  Then then = Then::hand_up;
};

/// The plan for reducing subtrees by pointer jumping. Each rank totals its fragments (its local
/// subtrees). In round k each fragment adds its total to its ancestor 2^k fragments up, so it ends
/// with the total of all below it. That goes to its top's parent, and a second walk finishes.
struct SubtreePattern {
  /// Collective. The hierarchy must be a forest.
  explicit SubtreePattern(const DistributionData& data);

  std::vector<Visit> walk;  ///< Grouped by fragment; those with a remote parent come first.
  Index hanging_visits = 0;
  std::vector<std::int32_t> hanging_fragments;  ///< The fragments with a parent, in walk order.
  Index fragment_count = 0;

  std::vector<ExchangePattern> rounds;
  ExchangePattern to_parents;  ///< Its `rows` hold values of Visit::inflow.
  Index inflow_count = 0;      ///< The rows of the inflow are in the order of the walk.
  OnCard<std::shared_ptr<const CardSubtrees>> on_card;

  /// The number of entities in each parent's subtree, computed when a mean first needs it.
  std::vector<Index> sizes;
  bool has_sizes = false;
};

}  // namespace kinplace::detail
