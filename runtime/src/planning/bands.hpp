// Refines a level across ranks. The vertices near the cut form a band, which is divided into a
// region for each rank. Both sides of the border between two nodes are in the same region, so moves
// in different regions seldom touch the same net. Each rank gets its region, with everything else
// contracted into a fixed terminal for each node and with a share of each node's room, and refines
// it with the serial planner's phases. A round that leaves the whole plan worse is undone.
#pragma once

#include <cstdint>
#include <vector>

#include "planning/standing.hpp"

namespace kinplace::detail {

/// One round of refinement.
struct Round {
  const Level& level;
  /// The node of each own vertex and ghost.
  const std::vector<NodeId>& node_of;
  const Standing& standing;
  const NodeLimits& limits;
  PlanOptions options;
  /// A band of up to this many vertices is small enough for one rank.
  Index small_band = 0;
  /// Whether the band is only a random sample, from which to repair the balance.
  bool is_repair = false;
  /// What a split costs where a stray costs 1. If it is 0, strays do not count.
  Weight split_price = 0;
  Weight most_moved = 0;
  double move_price = 0;
};

/// Collective. Returns the rank that is to refine each own vertex, or -1 if it stays where it is.
[[nodiscard]] std::vector<int> choose_regions(const Round& round);

/// Collective. Refines the regions, and returns the new node of each own vertex.
[[nodiscard]] std::vector<NodeId> refine_regions(const Round& round,
                                                 const std::vector<int>& regions);

}  // namespace kinplace::detail
