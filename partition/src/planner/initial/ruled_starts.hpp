// First assignments for a hypergraph with rules. They may break some rules, and miss the limits.
#pragma once

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// Puts vertices on their previous nodes or on their pins, and every other one with the nearest of
/// those. A component that has none goes whole to a roomy node.
[[nodiscard]] Assignment grow_from_rules(const Hypergraph& graph, const Goal& goal);

/// Exchanges the contents of nodes with equal limits, so that many vertices of an assignment that
/// was made without the rules come to be on their previous nodes or in their domains.
[[nodiscard]] Assignment match_to_rules(const Hypergraph& graph, const Goal& goal,
                                        const Assignment& node_of);

}  // namespace kinplace::detail
