#include "planner/refinement/refine.hpp"

#include <algorithm>
#include <utility>

#include "planner/flows/pair_flows.hpp"
#include "planner/refinement/repair.hpp"

namespace kinplace::detail {
namespace {

void search_within_limits(LocalSearch& search, Bitmap seeds, int rounds, Random& random) {
  for (int round = 0; round < rounds; ++round) {
    seeds = search.round(seeds, forbidden, random);
  }
}

/// The price of overload starts below the mean cost of a unit of weight, and rises so that the
/// excess drains away along cheap moves. What is left is shed, and a worse result is undone.
void search_with_overloading(Gains& gains, LocalSearch& search, int rounds, Random& random) {
  constexpr double first_price = 0.7;
  constexpr double price_growth = 3;
  constexpr int most_rises = 3;
  const Placement& placement = gains.placement();
  const Candidate before{placement.assignment(), placement.quality()};
  double price = first_price * static_cast<double>(placement.cost()) /
                 static_cast<double>(placement.graph().total_weight() + 1);
  Bitmap changed = search.round(placement.boundary(few_pins), price, random);
  for (int rise = 0; rise < most_rises && placement.overload() > 0; ++rise) {
    price *= price_growth;
    Bitmap seeds = placement.boundary();
    seeds.for_each(0, placement.graph().vertex_count(), [&](Vertex vertex) {
      if (placement.loads().overload(placement.node_of(vertex)) == 0) {
        seeds.erase(vertex);
      }
    });
    changed.insert_all(search.round(seeds, price, random));
  }
  for (const Vertex vertex : shed(gains, Excess::load)) {
    changed.insert(vertex);
  }
  search_within_limits(search, std::move(changed), rounds, random);
  if (before.quality < placement.quality()) {
    gains.adopt(before.node_of);
  }
}

void lower_cost(Gains& gains, const Refinement& refinement, Random& random) {
  const Placement& placement = gains.placement();
  // Jet knows nothing of least loads, nor of the price of moves.
  if (refinement.jet.patience > 0 && placement.goal().least.empty() &&
      placement.goal().move_price == 0) {
    improve_by_jet(gains, refinement.jet);
  }
  LocalSearch search(gains, refinement.search);
  const Weight first_cost = placement.cost();
  if (refinement.overloads) {
    search_with_overloading(gains, search, refinement.search_rounds, random);
  }
  if (refinement.search_rounds > 0 && placement.cost() >= first_cost) {
    search_within_limits(search, placement.boundary(few_pins), refinement.search_rounds, random);
  }
  if (refinement.flows) {
    search_within_limits(search, improve_by_flows(gains, random), refinement.search_rounds, random);
  }
}

/// Returns the weight of the vertex that holds a random unit of the total, on average.
Weight usual_weight(const Hypergraph& graph) {
  double squares = 0;
  for (const Weight weight : graph.weights()) {
    squares += static_cast<double>(weight) * static_cast<double>(weight);
  }
  return static_cast<Weight>(squares / static_cast<double>(graph.total_weight() + 1)) + 1;
}

}  // namespace

Candidate refine(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                 const Refinement& refinement, Random& random, std::optional<Deferral> deferral) {
  const std::optional<GeneralLayout> for_flows =
      refinement.flows ? std::make_optional<GeneralLayout>(graph) : std::nullopt;
  Gains gains(for_flows ? for_flows->graph() : graph, goal, std::move(node_of));
  if (deferral) {
    deferral->grain = usual_weight(graph);
    shed_all(gains, *deferral);
  } else {
    repair(gains, random);
  }
  const bool is_unfinished = deferral && gains.placement().overload() > 0;
  lower_cost(gains, is_unfinished ? quick_refinement : refinement, random);
  return {gains.placement().assignment(), gains.placement().quality()};
}

}  // namespace kinplace::detail
