#pragma once

#include <kinplace/partition/plan.hpp>

namespace kinplace::detail {

/// Throws InputError unless the plan gives every entity one of the machine's nodes.
void require_valid_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan);

}  // namespace kinplace::detail
