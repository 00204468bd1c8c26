#pragma once

#include <kinplace/partition/score.hpp>

namespace kinplace::detail {

/// Sets `disconnected_nodes` and `disconnection` in `score`. A node is disconnected if two of its
/// entities are in one component, but every path between them leaves the node.
void score_connectedness(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                         Score& score);

}  // namespace kinplace::detail
