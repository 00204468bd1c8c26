// Heavy-edge clustering. Each vertex that is still alone rates the clusters around it by the weight
// of the small nets that they share, and asks to join the best. The vertices of a sub-round choose
// in parallel, and only requests that conflict are settled one by one, so the clusters do not
// depend on the threads (Gottesbüren and Hamann, "Deterministic Parallel Hypergraph Partitioning").
// It takes linear time, since a large net is rated on a sample of its pins.
#pragma once

#include <span>

#include "planner/core/hypergraph.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

struct ClusterLimits {
  Weight weight;             ///< No cluster of several vertices is heavier.
  Vertex count;              ///< Clustering stops at about this many clusters.
  bool favour_light = true;  ///< Whether a heavy cluster needs a stronger tie to attract a vertex.
};

/// Unless `regions` is empty, every cluster stays within one region. Regions are numbered from 0.
[[nodiscard]] Labels find_clusters(const Hypergraph& graph, std::span<const std::int32_t> regions,
                                   const ClusterLimits& limits, Random& random);

}  // namespace kinplace::detail
