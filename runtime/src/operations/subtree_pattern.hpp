#pragma once

#include <cstdint>
#include <vector>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// One entity of a walk that visits children before their parent, and the largest child first. So a
/// stack of 32 unfinished results is enough for any tree.
struct Visit {
  enum class Then : std::uint8_t {
    keep,     ///< The first child: its result is where its parent's starts.
    merge,    ///< A later child: it joins the result below it.
    hand_up,  ///< The top of a fragment.
  };

  std::int32_t row = 0;
  std::int32_t result = -1;  ///< For a parent, its row of the result.
  std::int32_t inflow = -1;  ///< For one with children on other ranks, its row of their totals.
  bool is_leaf = true;       ///< Of its fragment.
  Then then = Then::hand_up;
};

/// How subtrees are reduced. Each rank totals its Fragments. In round k, each fragment adds what it
/// has gathered to its ancestor 2^k fragments up, which leaves it with the total of all below it.
/// That goes to the top's parent, and a second walk makes the results.
struct SubtreePattern {
  /// Collective. Throws InputError if an entity has several parents.
  explicit SubtreePattern(const DistributionData& data);

  std::vector<Visit> walk;  ///< Fragment by fragment, those that hang from another rank first.
  Index hanging_visits = 0;
  std::vector<std::int32_t> hanging_fragments;  ///< In the order of the walk.
  Index fragment_count = 0;

  std::vector<ExchangePattern> rounds;
  ExchangePattern to_parents;  ///< Its `rows` are rows of the inflow.
  Index inflow_count = 0;

  /// By parent, the entities in its subtree. Made for the first mean.
  std::vector<double> sizes;
  bool has_sizes = false;
};

}  // namespace kinplace::detail
