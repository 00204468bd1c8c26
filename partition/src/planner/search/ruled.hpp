#pragma once

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// `solve` for a hypergraph with rules. It peels the hypergraph, makes starts that follow the rules
/// and starts that follow the nets, and takes each through a V-cycle that meets the goal by moving
/// large clusters first.
[[nodiscard]] Candidate solve_with_rules(const Hypergraph& graph, const Goal& goal,
                                         const Preset& preset, Random& random);

/// `goal` with the price of moved weight that suits this hypergraph, if its vertices have previous
/// nodes.
[[nodiscard]] Goal with_move_price(const Hypergraph& graph, Goal goal);

}  // namespace kinplace::detail
