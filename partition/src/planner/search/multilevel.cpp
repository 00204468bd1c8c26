#include "planner/search/multilevel.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "planner/coarsening/levels.hpp"
#include "planner/core/best_of.hpp"
#include "planner/initial/recursive_bisection.hpp"
#include "planner/trees/tree_cutting.hpp"

namespace kinplace::detail {
namespace {

ClusterLimits cluster_limits(const Hypergraph& graph, const Goal& goal, std::int64_t per_node,
                             double f) {
  const std::int64_t count = per_node * goal.nodes_needed(graph.total_weight());
  return {.weight = static_cast<Weight>(f * graph.total_weight() / count) + 1,
          .count = static_cast<Vertex>(std::min<std::int64_t>(count, graph.vertex_count()))};
}

Candidate partition_coarsest(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                             Random& random) {
  const std::array headrooms{0.03, 0.12, 0.0, 0.25};
  const Refinement refinement = std::min(preset.refinement, Refinement::overloading);
  return best_of(preset.initial_attempts + 1, random.fork(), [&](int attempt, Random& own) {
    if (attempt == preset.initial_attempts) {
      return refine(graph, goal, cut_forest(graph, Forest(graph), goal).node_of, refinement, own);
    }
    const BisectionPlan plan{preset.bisection_tries, headrooms[attempt % headrooms.size()]};
    return refine(graph, goal, bisect_recursively(graph, goal, plan, own.fork()), refinement, own);
  });
}

Candidate uncoarsen(Levels& levels, const Goal& goal, Candidate candidate, const Preset& preset,
                    Random& random) {
  while (!levels.at_finest()) {
    Assignment node_of = levels.uncoarsen(candidate.node_of);
    candidate = refine(levels.coarsest(), goal, std::move(node_of), preset.refinement, random);
  }
  return candidate;
}

/// A region for each pair of nodes that the two assignments give to some vertex.
std::vector<std::int32_t> overlay(const Assignment& first, const Assignment& second) {
  std::unordered_map<std::int64_t, std::int32_t> region_of_pair;
  std::vector<std::int32_t> regions(first.size());
  for (std::size_t vertex = 0; vertex < first.size(); ++vertex) {
    const std::int64_t pair = (std::int64_t{first[vertex]} << 32) + second[vertex];
    regions[vertex] = region_of_pair.try_emplace(pair, region_of_pair.size()).first->second;
  }
  return regions;
}

}  // namespace

Candidate partition_multilevel(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                               Random& random) {
  Levels levels(graph, {}, cluster_limits(graph, goal, 100, 2), random);
  return uncoarsen(levels, goal, partition_coarsest(levels.coarsest(), goal, preset, random),
                   preset, random);
}

Candidate combine(const Hypergraph& graph, const Goal& goal, const Candidate& better,
                  const Candidate& other, const Preset& preset, Random& random) {
  Levels levels(graph, overlay(better.node_of, other.node_of), cluster_limits(graph, goal, 4, 1),
                random);
  Candidate coarse =
      refine(levels.coarsest(), goal, levels.condense(better.node_of), preset.refinement, random);
  return uncoarsen(levels, goal, std::move(coarse), preset, random);
}

Candidate evolve(const Hypergraph& graph, const Goal& goal, Candidate seed, const Preset& preset,
                 Random& random) {
  std::vector<Candidate> population = ranked_attempts(
      preset.starts, random.fork(),
      [&](int, Random& own) { return partition_multilevel(graph, goal, preset, own); });
  if (!seed.node_of.empty()) {
    population.push_back(refine(graph, goal, std::move(seed.node_of), preset.refinement, random));
    std::ranges::stable_sort(population, {}, &Candidate::quality);
  }
  for (int generation = 0; generation < preset.generations; ++generation) {
    const int size = static_cast<int>(population.size());
    const int children = std::min<int>(size, 2);
    auto offspring = ranked_attempts(children, random.fork(), [&](int child, Random& own) {
      const int mate = size == 1 ? 0 : (child + 1 + own.below(size - 1)) % size;
      return combine(graph, goal, population[child], population[mate], preset, own);
    });
    std::ranges::move(offspring, population.begin());
    std::ranges::stable_sort(population, {}, &Candidate::quality);
  }
  return std::move(population.front());
}

}  // namespace kinplace::detail
