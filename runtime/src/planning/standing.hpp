#pragma once

#include <span>
#include <vector>

#include "planning/level.hpp"

namespace kinplace::detail {

/// The loads and costs of an assignment of one level, summed over all ranks.
struct Standing {
  /// Collective. `node_of` covers the ghosts too.
  Standing(const Level& level, std::span<const NodeId> node_of, const NodeLimits& limits);

  /// Each node's sum of each column that adds up. The other columns are empty.
  Columns loads;
  /// The sum over the weights of the part of each that is beyond the limits or lacking.
  double imbalance = 0;
  /// Whether each node is beyond a limit.
  std::vector<bool> is_overloaded;
  NodeId empty_nodes = 0;
  Weight host_splits = 0;
  Weight splits = 0;
  Weight strays = 0;
  Weight moved = 0;
};

/// Returns each node's sum of a column over the vertices, which is all zeros if it is not in use.
[[nodiscard]] std::vector<Weight> sum_by_node(std::span<const Weight> values,
                                              std::span<const NodeId> node_of, NodeId nodes);

/// Returns the weight of the vertices that are not on their previous nodes.
[[nodiscard]] Weight moved_weight(const Vertices& vertices, std::span<const NodeId> node_of);

}  // namespace kinplace::detail
