#pragma once

#include <kinplace/partition/replan.hpp>

namespace kinplace::detail {

/// Throws InputError unless the plan gives every entity one of the machine's nodes.
void require_valid_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan);

/// Throws InputError unless every entity has one of the machine's nodes, new_entity or lost_node.
void require_valid_old_plan(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old);

}  // namespace kinplace::detail
