#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// Splits (for Objective::traffic, traffic), in scaled family weights, that no plan with every
/// node's load within its limit can beat. Takes near-linear time.
[[nodiscard]] Weight lower_bound(const HierarchyData& data, const std::vector<Weight>& limits,
                                 Objective objective);

/// A sentence for the user where no plan can keep every load within `limit`. Empty where there is
/// no such proof, which does not mean that a plan exists.
[[nodiscard]] std::string infeasibility_cause(const Hierarchy& hierarchy, NodeId nodes,
                                              Weight limit);

}  // namespace kinplace::detail
