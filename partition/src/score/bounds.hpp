// Proves that no plan can meet the load limits, by bin-packing bounds.
#pragma once

#include <string>

#include <kinplace/partition/machine.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// Returns a sentence for the user on why no plan can keep every load within `limit`. Returns "" if
/// it finds no proof, which does not mean that such a plan exists.
[[nodiscard]] std::string infeasibility_cause(const Hierarchy& hierarchy, NodeId nodes,
                                              Weight limit);

}  // namespace kinplace::detail
