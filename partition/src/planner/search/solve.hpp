#pragma once

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// Minimises the cost of any hypergraph, by the cheapest method that its structure allows: whole
/// components are packed, forests are cut bottom-up, and the rest is partitioned in many levels.
/// Without rules, the limits hold whenever greedy packing meets them.
[[nodiscard]] Candidate solve(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                              Random& random);

}  // namespace kinplace::detail
