#include "planner/refinement/refine.hpp"

#include <algorithm>
#include <utility>

#include "planner/constraints/repair.hpp"
#include "planner/flows/pair_flows.hpp"
#include "planner/moves/local_search.hpp"
#include "planner/packing/packing.hpp"
#include "planner/refinement/balance.hpp"

namespace kinplace::detail {
namespace {

/// With more pins of a net than this on a node, no short search takes the net off it.
constexpr std::int32_t largest_seeded_share = 4;
constexpr int most_rounds = 3;

void search_within_limits(LocalSearch& search, std::vector<Vertex> seeds, Random& random) {
  for (int round = 0; round < most_rounds && !seeds.empty(); ++round) {
    seeds = search.round(std::move(seeds), LocalSearch::forbidden, random);
  }
}

/// The price of overload starts below the mean cost of a unit of weight, and rises so that the
/// excess drains away along cheap moves. What is left is shed, and a worse result is undone.
void search_with_overloading(Gains& gains, LocalSearch& search, Random& random) {
  constexpr double first_price = 0.7;
  constexpr double price_growth = 3;
  const Placement& placement = gains.placement();
  const Candidate before{placement.assignment(), placement.quality()};
  double price = first_price * static_cast<double>(placement.cost()) /
                 static_cast<double>(placement.graph().total_weight() + 1);
  std::vector<Vertex> changed =
      search.round(placement.boundary(largest_seeded_share), price, random);
  for (int round = 0; round < most_rounds && placement.overload() > 0; ++round) {
    price *= price_growth;
    std::vector<Vertex> seeds = placement.boundary();
    std::erase_if(seeds,
                  [&](Vertex vertex) { return placement.room(placement.node_of(vertex)) >= 0; });
    const auto more = search.round(std::move(seeds), price, random);
    changed.insert(changed.end(), more.begin(), more.end());
  }
  const auto gone = shed(gains, Excess::load);
  changed.insert(changed.end(), gone.begin(), gone.end());
  search_within_limits(search, std::move(changed), random);
  if (before.quality < placement.quality()) {
    gains.adopt(before.node_of);
  }
}

void lower_cost(Gains& gains, Refinement refinement, Random& random) {
  const Placement& placement = gains.placement();
  LocalSearch search(gains);
  const Weight first_cost = placement.cost();
  if (refinement >= Refinement::overloading) {
    search_with_overloading(gains, search, random);
  }
  if (refinement >= Refinement::moves && placement.cost() >= first_cost) {
    search_within_limits(search, placement.boundary(largest_seeded_share), random);
  }
  if (refinement >= Refinement::flows && placement.tracker() == nullptr) {
    search_within_limits(search, improve_by_flows(gains, random), random);
  }
}

}  // namespace

Candidate refine(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                 Refinement refinement, Random& random) {
  Gains gains(graph, goal, std::move(node_of));
  repair(gains, random);
  lower_cost(gains, refinement, random);
  return {gains.placement().assignment(), gains.placement().quality()};
}

Assignment refine_with_stopping_rule(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                                     const StoppingRule& stopping, Refinement refinement,
                                     Random& random) {
  Gains gains(graph, goal, std::move(node_of));
  shed_under_rules(gains, stopping);
  const bool is_overloaded = gains.placement().overload() > 0;
  lower_cost(gains, is_overloaded ? std::min(refinement, Refinement::moves) : refinement, random);
  return gains.placement().assignment();
}

Assignment even_out(const Hypergraph& graph, const Goal& goal, Assignment node_of) {
  if (graph.rules() == nullptr) {
    const Labels pieces = connected_pieces(graph, node_of, goal.node_count());
    const std::vector<Weight> weights = pieces.sum(graph.weights());
    Candidate packed = level(weights, goal, pieces.condense(node_of));
    packed.keep_better(level(weights, goal, pack_greedily(weights, goal.limits)));
    node_of = pieces.expand(packed.node_of);
  }
  Gains gains(graph, goal, std::move(node_of));
  even_out(gains);
  return gains.placement().assignment();
}

Assignment spread_overload(const Hypergraph& graph, Goal goal, Assignment node_of) {
  constexpr double step = 0.8;
  constexpr double least_excess = 0.002;
  const std::vector<Weight> limits = goal.limits;
  const std::vector<Weight> loads = Labels{node_of, goal.node_count()}.sum(graph.weights());
  double excess = 0;
  for (NodeId node = 0; node < goal.node_count(); ++node) {
    excess = std::max(excess, static_cast<double>(loads[node] - limits[node]) /
                                  static_cast<double>(std::max<Weight>(limits[node], 1)));
  }
  while (excess > 0) {
    excess = excess < least_excess ? 0 : excess * step;
    std::ranges::transform(limits, goal.limits.begin(), [&](Weight limit) {
      return limit + std::min(part_of(limit, excess), graph.total_weight());
    });
    Gains gains(graph, goal, std::move(node_of));
    shed(gains, Excess::load);
    node_of = gains.placement().assignment();
  }
  return node_of;
}

}  // namespace kinplace::detail
