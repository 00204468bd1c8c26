// Checks that a plan fits its hierarchy and machine, and that it meets the hard constraints.
#pragma once

#include <string>

#include <kinplace/partition/plan.hpp>
#include <kinplace/partition/replan.hpp>

namespace kinplace::detail {

/// Throws InputError unless the plan gives every entity one of the machine's nodes.
void require_valid_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan);

/// Throws InputError unless every entity has one of the machine's nodes, new_entity or lost_node.
void require_valid_old_plan(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old);

/// Returns a sentence that names the first hard constraint that a valid plan breaks and counts the
/// others, or "" if all hold.
[[nodiscard]] std::string find_broken_constraint(const Hierarchy& hierarchy, const Machine& machine,
                                                 const Plan& plan);

}  // namespace kinplace::detail
