#pragma once

#include <kinplace/partition/replan.hpp>

#include "planner/core/rules.hpp"

namespace kinplace::detail {

/// The rules of each entity on this machine, but for `together`. A domain may be void. `old` may be
/// null.
[[nodiscard]] Rules bind_rules(const Hierarchy& hierarchy, const MachineData& machine,
                               const OldPlan* old);

/// A label for each set of vertices that must share a node, given the vertex of each entity.
[[nodiscard]] Labels join_together(const Hierarchy& hierarchy, const Labels& vertices);

}  // namespace kinplace::detail
