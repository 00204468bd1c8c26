// Replans with little migration. The old plan is kept if it meets the goal, or if moves would
// barely lower its overload. Otherwise the planner runs with a price on moved weight. If it moves
// more than about 1.5 times the share of the new nodes, a second run tries that as a cap.
#pragma once

#include "planner/on_nodes.hpp"

namespace kinplace::detail {

/// Returns a node for every vertex. The families must have rules with previous nodes.
[[nodiscard]] Assignment place_near_old_plan(const Families& families, const Goal& goal,
                                             const Search& search);

}  // namespace kinplace::detail
