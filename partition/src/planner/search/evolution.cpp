#include "planner/search/evolution.hpp"

#include <algorithm>
#include <utility>

#include "planner/core/best_of.hpp"
#include "planner/search/multilevel.hpp"

namespace kinplace::detail {

Candidate evolve(const Hypergraph& graph, const Goal& goal, Candidate seed, const Preset& preset,
                 Random& random) {
  Phases phases = preset.phases_for(graph);
  std::vector<Candidate> population = ranked_attempts(
      phases.runs, random.fork(),
      [&](int run, Random& own) { return partition_multilevel(graph, goal, phases, run, own); });
  if (!seed.node_of.empty()) {
    population.push_back(refine(graph, goal, std::move(seed.node_of), phases.refinement, random));
    std::ranges::stable_sort(population, {}, &Candidate::quality);
  }
  phases.refinement.flows = phases.combines_with_flows;
  const int size = static_cast<int>(population.size());
  // No cluster crosses a cut of either parent, so refinement can swap in whole regions of the mate.
  const auto combine = [&](int child, Random& own) {
    const Assignment& start = population[child].node_of;
    const int mate = size == 1 ? child : (child + 1 + own.below(size - 1)) % size;
    return run_v_cycle(graph, goal, start,
                       {mate == child ? start : overlay(start, population[mate].node_of)}, phases,
                       own);
  };
  for (int generation = 0; generation < phases.generations; ++generation) {
    std::ranges::move(ranked_attempts(std::min(size, 2), random.fork(), combine),
                      population.begin());
    std::ranges::stable_sort(population, {}, &Candidate::quality);
  }
  return std::move(population.front());
}

}  // namespace kinplace::detail
