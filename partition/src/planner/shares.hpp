// Computes the load limits that the planner aims at. Each vertex above every limit takes a node for
// itself: its previous node, or a fast one that the rules allow and other vertices need little. The
// other nodes share the rest and so get lower limits, and this repeats. Limits rise where more
// weight is confined to some nodes than they hold, or must leave them than may move.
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

/// Returns the limits and the oversize vertices. `hard` is a goal that lacks only its limits.
[[nodiscard]] Shares share_out(const Families& families, const MachineData& machine,
                               const Goal& hard, double imbalance);

}  // namespace kinplace::detail
