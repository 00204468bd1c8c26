#pragma once

#include <span>

#include "planner/core/hypergraph.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

struct ClusterRules {
  Weight weight;             ///< No cluster of several vertices is heavier.
  Vertex count;              ///< Clustering stops at this many.
  bool favour_light = true;  ///< Whether a heavy cluster needs a stronger tie to attract a vertex.
  bool peel = false;  ///< Whether levels are made by peeling for as long as that shrinks them well.
};

/// Joins vertices to the neighbouring cluster with which they share the heaviest small nets.
/// Unless `regions` is empty, every cluster stays within one region, numbered from 0.
[[nodiscard]] Labels find_clusters(const Hypergraph& graph, std::span<const std::int32_t> regions,
                                   const ClusterRules& rules, Random& random);

}  // namespace kinplace::detail
