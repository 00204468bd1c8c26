// Proves what no plan can do: a lower bound on the cost, from the number of nodes that families and
// connected components must span, and infeasibility of the load limits, from bin-packing bounds.
#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// Returns a lower bound on the splits (for Objective::traffic, the traffic) of any plan within
/// `limits`, in scaled family weights. It counts the nodes that each family and each connected
/// component must span, and the components that cannot all stay whole. Takes near-linear time.
[[nodiscard]] Weight lower_bound(const HierarchyData& data, const std::vector<Weight>& limits,
                                 Objective objective);

/// Returns a sentence for the user on why no plan can keep every load within `limit`. Returns "" if
/// it finds no proof, which does not mean that such a plan exists.
[[nodiscard]] std::string infeasibility_cause(const Hierarchy& hierarchy, NodeId nodes,
                                              Weight limit);

}  // namespace kinplace::detail
