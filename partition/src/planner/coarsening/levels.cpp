#include "planner/coarsening/levels.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

Levels::Levels(const Hypergraph& finest, std::vector<std::int32_t> regions,
               const ClusterLimits& limits, Random& random)
    : finest_(finest) {
  // Refinement needs levels that are close together, and gains nothing from nearly equal ones.
  const double most_shrinkage = 2.5;
  constexpr double least_shrinkage = 1.05;
  while (coarsest().vertex_count() > limits.count) {
    const Vertex size = coarsest().vertex_count();
    const Vertex count = std::max(limits.count, static_cast<Vertex>(size / most_shrinkage));
    Labels clusters = find_clusters(coarsest(), regions, {limits.weight, count}, random);
    if (clusters.count * least_shrinkage > size) {
      break;
    }
    if (!regions.empty()) {
      regions = clusters.condense(regions);
    }
    Hypergraph graph = contract(coarsest(), clusters);
    levels_.push_back({std::move(clusters), std::move(graph)});
  }
}

Assignment Levels::condense(Assignment node_of) const {
  for (const Level& level : levels_) {
    node_of = level.clusters.condense(node_of);
  }
  return node_of;
}

Assignment Levels::uncoarsen(const Assignment& node_of) {
  Assignment finer = levels_.back().clusters.expand(node_of);
  levels_.pop_back();
  return finer;
}

}  // namespace kinplace::detail
