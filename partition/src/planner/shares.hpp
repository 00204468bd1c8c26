#pragma once

#include <utility>
#include <vector>

#include "planner/core/families.hpp"
#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// The limits that the planner aims at. They are those of the machine unless those are plainly out
/// of reach.
struct Shares {
  std::vector<Weight> limits;
  /// Vertices above every limit, each with the node that it takes for itself.
  std::vector<std::pair<Vertex, NodeId>> oversize;
};

/// Each vertex above every limit takes its previous node, or the fastest node that the rules leave
/// to it. The other nodes share the rest, and then have lower limits, so this repeats. Limits rise
/// where more weight is confined to some nodes than they hold, or must leave them than may move.
/// `hard` has all of a goal but its limits.
[[nodiscard]] Shares share_out(const Families& families, const MachineData& machine,
                               const Goal& hard, double imbalance);

}  // namespace kinplace::detail
