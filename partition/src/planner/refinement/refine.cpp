#include "planner/refinement/refine.hpp"

#include <utility>

#include "planner/packing/packing.hpp"
#include "planner/refinement/balance.hpp"
#include "planner/refinement/local_search.hpp"

namespace kinplace::detail {
namespace {

void search_within_limits(LocalSearch& search, std::vector<Vertex> seeds, Random& random) {
  const int most_rounds = 4;
  for (int round = 0; round < most_rounds && !seeds.empty(); ++round) {
    seeds = search.round(std::move(seeds), LocalSearch::forbidden, random);
  }
}

/// The price of overload starts near the mean cost of a unit of weight, and rises until the excess
/// has drained away along cheap moves.
void search_with_overloading(Gains& gains, LocalSearch& search, Random& random) {
  const Placement& placement = gains.placement();
  const Candidate before{placement.assignment(), placement.quality()};
  double price = 1 * static_cast<double>(placement.cost()) /
                 static_cast<double>(placement.graph().total_weight() + 1);
  std::vector<Vertex> changed = search.round(placement.boundary(), price, random);
  for (int round = 0; round < 3 && placement.overload() > 0; ++round) {
    price *= 3;
    std::vector<Vertex> seeds = placement.boundary();
    std::erase_if(seeds,
                  [&](Vertex vertex) { return placement.room(placement.node_of(vertex)) >= 0; });
    const auto more = search.round(std::move(seeds), price, random);
    changed.insert(changed.end(), more.begin(), more.end());
  }
  const auto shed = shed_overload(gains);
  changed.insert(changed.end(), shed.begin(), shed.end());
  search_within_limits(search, std::move(changed), random);
  if (before.quality < placement.quality()) {
    gains.adopt(before.node_of);
  }
}

}  // namespace

Candidate refine(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                 Refinement refinement, Random& random) {
  Gains gains(graph, goal, std::move(node_of));
  const Placement& placement = gains.placement();
  repair(gains);
  if (refinement >= Refinement::moves) {
    LocalSearch search(gains);
    search_within_limits(search, placement.boundary(), random);
    if (refinement >= Refinement::overloading) {
      for (int i = 0; i < 1; ++i) {
        search_with_overloading(gains, search, random);
      }
    }
  }
  return {placement.assignment(), placement.quality()};
}

Assignment even_out(const Hypergraph& graph, const Goal& goal, Assignment node_of) {
  const Labels pieces = connected_pieces(graph, node_of, goal.node_count());
  const std::vector<Weight> weights = pieces.sum(graph.weights());
  Candidate packed = level(weights, goal, pieces.condense(node_of));
  packed.keep_better(level(weights, goal, pack_greedily(weights, goal.limits)));
  Gains gains(graph, goal, pieces.expand(packed.node_of));
  even_out(gains);
  return gains.placement().assignment();
}

}  // namespace kinplace::detail
