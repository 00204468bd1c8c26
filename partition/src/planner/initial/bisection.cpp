#include "planner/initial/bisection.hpp"

#include <utility>

#include "planner/coarsening/levels.hpp"
#include "planner/core/best_of.hpp"
#include "planner/initial/two_way_fm.hpp"

namespace kinplace::detail {
namespace {

Candidate bisect_coarsest(const Hypergraph& graph, const Goal& sides, const BisectionEffort& effort,
                          Random& random) {
  // On so few vertices, two growths find all that there is to find.
  const bool is_tiny = graph.vertex_count() < 40 && graph.columns().empty();
  TwoWayFm search(graph, sides);
  Candidate best;
  for (int growth = 0; growth < (is_tiny ? std::min(effort.growths, 2) : effort.growths);
       ++growth) {
    best.keep_better(search.grow(growth % 2, random));
  }
  if (effort.asks_metis && !is_tiny) {
    if (auto start = bisect_with_metis(graph, sides, random)) {
      best.keep_better(search.refine(std::move(*start), random));
    }
  }
  return best;
}

}  // namespace

Assignment bisect(const Hypergraph& graph, const Goal& sides, const BisectionEffort& effort,
                  const Random& random) {
  const ClusterLimits limits{
      static_cast<Weight>(Wide{3} * graph.total_weight() / effort.coarsest) + 1, effort.coarsest};
  const auto run = [&](int, Random& own) {
    Levels levels(graph, {}, {limits}, own);
    // Coarse vertices are too heavy to meet the limits well, so those are looser until the end.
    const auto level_goal = [&] {
      const Hypergraph& level = levels.coarsest();
      return sides.loosened(
          levels.at_finest()
              ? 0
              : static_cast<Weight>(Wide{2} * level.total_weight() / level.vertex_count() / 3));
    };
    Candidate best = bisect_coarsest(levels.coarsest(), level_goal(), effort, own);
    while (!levels.at_finest()) {
      Assignment finer = levels.uncoarsen(best.node_of);
      best = TwoWayFm(levels.coarsest(), level_goal()).refine(std::move(finer), own);
    }
    return best;
  };
  return best_of(effort.runs, random, run).node_of;
}

}  // namespace kinplace::detail
