#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "score/census.hpp"

namespace kinplace::detail {

/// A connected component as a hypergraph with a net for each family. Only the entities in several
/// families are vertices. No path passes through the others, so a net just carries their weight.
struct NetGraph {
  struct Net {
    double weight = 0;
    /// The fewest and the most nodes beyond the first that a plan can give the family.
    NodeId least_cuts = 0;
    NodeId most_cuts = 0;
  };

  Weight limit = 0;       ///< The greatest load limit of any node.
  Weight full_nodes = 0;  ///< How many nodes with that limit the component fills.
  std::vector<Net> nets;
  /// For each net, the weight of its members that are no vertices.
  std::vector<Weight> leaf_weights;
  std::vector<std::int64_t> pin_offsets{0};
  std::vector<std::int32_t> pin_list;
  std::vector<Weight> vertex_weights;
  std::vector<std::int64_t> net_offsets;
  std::vector<std::int32_t> net_list;

  /// Returns about how many steps it takes to search the whole graph.
  [[nodiscard]] std::int64_t size() const { return std::ssize(pin_list) + 2 * std::ssize(nets); }
  [[nodiscard]] std::span<const std::int32_t> pins_of(std::int32_t net) const {
    return {pin_list.data() + pin_offsets[net], pin_list.data() + pin_offsets[net + 1]};
  }
  [[nodiscard]] std::span<const std::int32_t> nets_of(std::int32_t vertex) const {
    return {net_list.data() + net_offsets[vertex], net_list.data() + net_offsets[vertex + 1]};
  }
};

/// Returns a graph for each of the census's components. It is empty unless the component is loose.
[[nodiscard]] std::vector<NetGraph> net_graphs(const BoundProblem& problem, const Census& census);

}  // namespace kinplace::detail
