// Translates the user's constraints and an old plan into the planner's rules. Pins and needs become
// domains, which are sets of allowed nodes, and `together` groups become single vertices.
#pragma once

#include <kinplace/partition/replan.hpp>

#include "planner/core/rules.hpp"

namespace kinplace::detail {

/// Returns the rules of each entity on this machine, except `together`. A domain may have no nodes.
/// `old` may be null.
[[nodiscard]] Rules bind_rules(const Hierarchy& hierarchy, const MachineData& machine,
                               const OldPlan* old, std::span<const Weight> move_weights);

/// Labels the sets of vertices that must share a node. `vertices` has the vertex of each entity.
[[nodiscard]] Labels join_together(const Hierarchy& hierarchy, const Labels& vertices);

}  // namespace kinplace::detail
