// Community detection by the Louvain method, on the graph that joins each net to its pins. Clusters
// that stay within communities keep the sparse cuts between them open (Heuer and Schlag, "Improving
// Coarsening Schemes for Hypergraph Partitioning by Exploiting Community Structure"). Vertices move
// in synchronous sub-rounds, so it is parallel and deterministic. It takes linear time.
#pragma once

#include <vector>

#include "planner/core/hypergraph.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

/// How strongly a net ties each of its pins.
enum class Tie {
  by_weight,  ///< The tie is the net's weight, whatever its size.
  by_degree,  ///< The tie is weaker in a large net, and stronger for a pin of many nets.
};

/// Returns a community for each vertex of a hypergraph in the general layout.
[[nodiscard]] std::vector<std::int32_t> find_communities(const Hypergraph& graph, Tie tie,
                                                         Random& random);

}  // namespace kinplace::detail
