#include "planner/coarsening/levels.hpp"

#include <algorithm>
#include <utility>

#include "planner/coarsening/peeling.hpp"

namespace kinplace::detail {
namespace {

constexpr double most_shrinkage = 2.5;
/// Coarsening stops at a step that achieves less.
constexpr double least_shrinkage = 1.05;
/// A level that is closer to the finer one is not worth refining, and gives way to the next.
constexpr double least_spacing = 1.5;

/// Clusters stay near the mean weight of their level. So a heavy vertex stays alone until the light
/// ones have caught up, and can move without dragging them along.
ClusterRules rules_for_next(const Hypergraph& graph, ClusterRules rules) {
  constexpr double most_over_mean = 2;
  rules.count = std::max(rules.count, static_cast<Vertex>(graph.vertex_count() / most_shrinkage));
  const double weight = most_over_mean * static_cast<double>(graph.total_weight()) / rules.count;
  rules.weight = static_cast<Weight>(std::min(weight + 1, static_cast<double>(rules.weight)));
  return rules;
}

Labels next_clusters(const Hypergraph& graph, std::span<const std::int32_t> regions,
                     const ClusterRules& rules, Random& random) {
  const ClusterRules next = rules_for_next(graph, rules);
  if (rules.peel) {
    Labels peeled = peel(graph, regions, next.weight);
    if (peeled.count * least_spacing < graph.vertex_count()) {
      return peeled;
    }
  }
  return find_clusters(graph, regions, next, random);
}

}  // namespace

Levels::Levels(const Hypergraph& finest, std::vector<std::int32_t> regions,
               const ClusterRules& rules, Random& random)
    : finest_(finest) {
  while (coarsest().vertex_count() > rules.count) {
    const Vertex size = coarsest().vertex_count();
    Labels clusters = next_clusters(coarsest(), regions, rules, random);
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
