// Minimises the cost of any hypergraph, by the cheapest method that its structure allows. Whole
// components are packed and forests are cut bottom-up, both in near-linear time. The rest, and all
// inputs with rules or several weights, go to multilevel partitioning.
#pragma once

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// Returns the best assignment that it finds. With one weight and no rules, the limits hold
/// whenever greedy packing meets them.
[[nodiscard]] Candidate solve(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                              Random& random);

}  // namespace kinplace::detail
