// Partitions a hypergraph with rules. It peels the hypergraph, makes starts that follow the rules
// and starts that follow the nets, and takes each through a V-cycle that meets the goal by moving
// large clusters first. Greedy packing is the fallback. It costs a few multilevel cycles.
#pragma once

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// Does the work of `solve` for a hypergraph with rules. The result may still break some.
[[nodiscard]] Candidate solve_with_rules(const Hypergraph& graph, const Goal& goal,
                                         const Preset& preset, Random& random);

/// Returns `goal` with a price of moved weight that suits this hypergraph's costs. The goal is
/// unchanged if no vertex has a previous node.
[[nodiscard]] Goal with_move_price(const Hypergraph& graph, Goal goal);

}  // namespace kinplace::detail
