// Chooses the clusters of a level, and contracts them.
//
// While many vertices are leaves, which are in a single net, a level is made by peeling: the leaves
// of a net join each other, or its one other vertex. That contracts trees from the bottom up, and
// gives up no good cut. Otherwise each vertex joins the neighbouring cluster that it is most
// strongly tied to. Only vertices with the same constraints and previous node are joined.
//
// Where parents are told from children, splits come first. A vertex that still has siblings in
// other vertices then joins only those, and a link to a parent joins only vertices that have none.
#pragma once

#include <cstdint>
#include <vector>

#include "planning/clusters.hpp"

namespace kinplace::detail {

struct ClusteringTerms {
  /// The size of each own vertex, as a fraction of the whole hierarchy.
  std::vector<float> sizes;
  /// The largest size of a cluster that comes from peeling, and of any other.
  float peeling_cap = 0;
  float cap = 0;
  /// How many levels in a row have barely shrunk. From 1 on there is no peeling. From 2 on vertices
  /// are bundled that only share a neighbour, and from 3 on any that find no cluster.
  int stalls = 0;
  std::uint64_t seed = 0;
};

struct FoundClusters {
  Clustering clustering;
  bool is_peeled = false;
  /// The cap of the terms that applied.
  float cap = 0;
};

/// Collective.
[[nodiscard]] FoundClusters find_clusters(const Level& level, ClusteringTerms terms);

/// Collective. Returns the level whose vertices are the clusters. Equal families become one.
[[nodiscard]] Level contract(const Level& fine, const Clustering& clustering);

}  // namespace kinplace::detail
