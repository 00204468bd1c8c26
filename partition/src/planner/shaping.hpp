// The last stages of planning, for what the user may ask of each node beyond its limits.
#pragma once

#include "planner/on_nodes.hpp"

namespace kinplace::detail {

/// Changes the assignment so that the nodes have the goal's least loads, and with `connects` so
/// that each node's share of a component is connected. The rules and the limits come first: they
/// hold afterwards wherever they held before.
[[nodiscard]] Assignment shape_nodes(const Families& families, Goal goal, bool connects,
                                     const Search& search, Assignment node_of);

}  // namespace kinplace::detail
