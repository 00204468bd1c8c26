#pragma once

#include <utility>
#include <vector>

#include "planner/core/families.hpp"

namespace kinplace::detail {

/// The limits that the planner aims at. They are those of the machine unless those are plainly out
/// of reach.
struct Shares {
  std::vector<Weight> limits;
  /// Vertices above every limit, each with the node that it takes for itself.
  std::vector<std::pair<Vertex, NodeId>> oversize;
};

/// Each vertex above every limit takes the fastest node that is open to it, or its home. The other
/// nodes share the rest, and then have lower limits, so this repeats. No limit is below the weight
/// that is pinned to its node, or above the total.
[[nodiscard]] Shares share_out(const Families& families, const MachineData& machine,
                               double imbalance);

}  // namespace kinplace::detail
