// Minimises the objective over a flat set of nodes. Traffic takes one partitioning. The siblings
// objective takes two: the first minimises splits, and the second places the resulting pieces to
// minimise strays. Polishing then evens the loads, and searches tiny inputs exactly. If the limits
// are out of reach, planning is repeated with raised limits.
#pragma once

#include <kinplace/partition/plan.hpp>

#include "planner/core/families.hpp"
#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// What to minimise, and how hard.
struct Search {
  Objective objective;
  Preset preset;
  Random random;
};

/// Returns a node for every vertex, with no regard to the cost between hosts. It may break rules
/// that are hard to meet.
[[nodiscard]] Assignment place_on_nodes(const Families& families, Goal goal, const Search& search);

}  // namespace kinplace::detail
