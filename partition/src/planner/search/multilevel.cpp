#include "planner/search/multilevel.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "planner/coarsening/communities.hpp"
#include "planner/coarsening/levels.hpp"
#include "planner/core/best_of.hpp"
#include "planner/initial/starts.hpp"
#include "planner/trees/tree_cutting.hpp"

namespace kinplace::detail {
namespace {

/// No way to coarsen suits every input, so runs take turns with them.
struct Style {
  std::optional<Tie> communities;
  bool favour_light;
};

constexpr std::array<Style, 6> styles{{{Tie::by_degree, true},
                                       {Tie::by_weight, false},
                                       {std::nullopt, true},
                                       {Tie::by_degree, false},
                                       {Tie::by_weight, true},
                                       {std::nullopt, false}}};

/// Aims at `per_node` clusters for each node, of at most twice their mean weight.
ClusterRules cluster_rules(const Hypergraph& graph, const Goal& goal, std::int64_t per_node) {
  const std::int64_t count = per_node * goal.nodes_needed(graph.total_weight());
  return {.weight = 2 * graph.total_weight() / count + 1,
          .count = static_cast<Vertex>(std::min<std::int64_t>(count, graph.vertex_count()))};
}

Candidate partition_coarsest(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                             int run, Random& random) {
  const std::array headrooms{0.03, 0.12, 0.0, 0.25};
  const Refinement refinement = preset.refinement;
  return best_of(preset.initial_attempts + 1, random.fork(), [&](int attempt, Random& own) {
    if (attempt == preset.initial_attempts) {
      return refine(graph, goal, cut_forest(graph, Forest(graph), goal).node_of, refinement, own);
    }
    const BisectionPlan plan{preset.bisection_tries, headrooms[(run + attempt) % headrooms.size()]};
    return refine(graph, goal, bisect_recursively(graph, goal, plan, own.fork()), refinement, own);
  });
}

Candidate uncoarsen(Levels& levels, const Goal& goal, Candidate candidate, Refinement refinement,
                    Random& random) {
  while (!levels.at_finest()) {
    Assignment node_of = levels.uncoarsen(candidate.node_of);
    candidate = refine(levels.coarsest(), goal, std::move(node_of), refinement, random);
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

/// Coarsens, partitions the coarsest level with a portfolio, and refines on the way back.
Candidate partition_multilevel(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                               int run, Random& random) {
  constexpr int per_node = 100;
  const Style& style = styles[run % styles.size()];
  ClusterRules rules = cluster_rules(graph, goal, per_node);
  rules.favour_light = style.favour_light;
  std::vector<std::int32_t> regions;
  if (preset.finds_communities && style.communities && graph.vertex_count() > rules.count) {
    regions = find_communities(graph, *style.communities, random);
  }
  Levels levels(graph, std::move(regions), rules, random);
  return uncoarsen(levels, goal, partition_coarsest(levels.coarsest(), goal, preset, run, random),
                   preset.refinement, random);
}

}  // namespace

Candidate combine(const Hypergraph& graph, const Goal& goal, const Candidate& better,
                  const Candidate& other, Refinement refinement, Random& random) {
  constexpr int per_node = 8;
  ClusterRules rules = cluster_rules(graph, goal, per_node);
  rules.favour_light = random.below(2) == 0;
  Levels levels(graph, overlay(better.node_of, other.node_of), rules, random);
  Candidate coarse =
      refine(levels.coarsest(), goal, levels.condense(better.node_of), refinement, random);
  return uncoarsen(levels, goal, std::move(coarse), refinement, random);
}

Candidate evolve(const Hypergraph& graph, const Goal& goal, Candidate seed, const Preset& preset,
                 Random& random) {
  std::vector<Candidate> population = ranked_attempts(
      preset.starts, random.fork(),
      [&](int run, Random& own) { return partition_multilevel(graph, goal, preset, run, own); });
  if (!seed.node_of.empty()) {
    population.push_back(refine(graph, goal, std::move(seed.node_of), preset.refinement, random));
    std::ranges::stable_sort(population, {}, &Candidate::quality);
  }
  for (int generation = 0; generation < preset.generations; ++generation) {
    const int size = static_cast<int>(population.size());
    const int children = std::min<int>(size, 2);
    auto offspring = ranked_attempts(children, random.fork(), [&](int child, Random& own) {
      const int mate = size == 1 ? 0 : (child + 1 + own.below(size - 1)) % size;
      return combine(graph, goal, population[child], population[mate], Refinement::flows, own);
    });
    std::ranges::move(offspring, population.begin());
    std::ranges::stable_sort(population, {}, &Candidate::quality);
  }
  return std::move(population.front());
}

}  // namespace kinplace::detail
