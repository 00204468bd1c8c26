#include "planner/coarsening/levels.hpp"

#include <algorithm>
#include <utility>

#include "planner/coarsening/peeling.hpp"
#include "planner/core/contraction.hpp"

namespace kinplace::detail {
namespace {

/// Coarsening stops when a step shrinks the hypergraph by less than this factor.
constexpr double least_shrinkage = 1.05;
/// A level that shrinks by less than this factor is not worth refining, and the next replaces it.
constexpr double least_spacing = 1.5;

/// Clusters stay near the mean weight of their level. So a heavy vertex stays alone until the light
/// ones have caught up, and can move without dragging them along.
ClusterLimits limits_for_next(const Hypergraph& graph, const Coarsening& coarsening) {
  ClusterLimits limits = coarsening.limits;
  constexpr double most_over_mean = 2;
  limits.count =
      std::max(limits.count, static_cast<Vertex>(graph.vertex_count() / coarsening.shrinkage));
  const double weight = most_over_mean * static_cast<double>(graph.total_weight()) / limits.count;
  limits.weight = static_cast<Weight>(std::min(weight + 1, static_cast<double>(limits.weight)));
  return limits;
}

Labels next_clusters(const Hypergraph& graph, std::span<const std::int32_t> regions,
                     const Coarsening& coarsening, Random& random) {
  const ClusterLimits next = limits_for_next(graph, coarsening);
  if (coarsening.peels) {
    Labels peeled = peel(graph, regions, next.weight);
    if (peeled.count * least_spacing < graph.vertex_count()) {
      return peeled;
    }
  }
  return find_clusters(graph, regions, next, random);
}

}  // namespace

Levels::Levels(const Hypergraph& finest, std::vector<std::int32_t> regions,
               const Coarsening& coarsening, Random& random)
    : finest_(finest) {
  while (coarsest().vertex_count() > coarsening.limits.count * least_shrinkage) {
    const Vertex size = coarsest().vertex_count();
    Labels clusters = next_clusters(coarsest(), regions, coarsening, random);
    if (clusters.count * least_shrinkage > size) {
      break;
    }
    if (!regions.empty()) {
      regions = clusters.condense(regions);
    }
    Hypergraph graph = contract(coarsest(), clusters);
    if (!levels_.empty() && size * least_spacing > std::ssize(levels_.back().clusters.of)) {
      clusters.of = levels_.back().clusters.expand(clusters.of);
      levels_.pop_back();
    }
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
