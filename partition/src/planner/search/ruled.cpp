#include "planner/search/ruled.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "planner/coarsening/peeling.hpp"
#include "planner/core/best_of.hpp"
#include "planner/core/contraction.hpp"
#include "planner/initial/ruled_starts.hpp"
#include "planner/packing/ruled_packing.hpp"
#include "planner/search/multilevel.hpp"
#include "planner/search/solve.hpp"

namespace kinplace::detail {
namespace {

bool has_previous_nodes(const Hypergraph& graph) {
  return graph.rules() != nullptr && !graph.rules()->previous_loads.empty();
}

double usual_net_weight(const Hypergraph& graph) {
  std::vector<Weight> weights(graph.net_weights().begin(), graph.net_weights().end());
  if (weights.empty()) {
    return 1;
  }
  const auto middle = weights.begin() + std::ssize(weights) / 2;
  std::ranges::nth_element(weights, middle);
  return static_cast<double>(*middle);
}

/// Returns a region for each pair of a previous node and a value of `kind`.
template <class Kind>
std::vector<std::int32_t> regions_by_previous_node(const Hypergraph& graph, Kind kind) {
  const auto previous_node = [&](Vertex vertex) { return graph.rules()->previous_node(vertex); };
  return overlay(tabulate(graph.vertex_count(), kind),
                 tabulate(graph.vertex_count(), previous_node));
}

/// Peels vertices with the same rules into clusters that are light enough to barely limit the plan.
Labels peel_alike(const Hypergraph& graph, const Goal& goal) {
  const Rules& rules = *graph.rules();
  const auto kind = [&](Vertex vertex) {
    return rules.apart[vertex].empty() ? rules.domain(vertex) : ~vertex;
  };
  const Weight per_node = has_previous_nodes(graph) ? 256 : 32;
  return peel(graph, regions_by_previous_node(graph, kind),
              graph.total_weight() / goal.node_count() / per_node);
}

/// Runs a V-cycle from a start that may be far from the goal.
Candidate settle(const Hypergraph& graph, const Goal& goal, const Assignment& start,
                 Deferral deferral, const Phases& phases, Random& random) {
  constexpr int per_node = 4;
  const auto kind = [&](Vertex vertex) {
    return graph.rules()->is_pinned(vertex) ? ~start[vertex] : start[vertex];
  };
  return run_v_cycle(graph, goal, start,
                     {regions_by_previous_node(graph, kind), per_node, deferral}, phases, random);
}

/// Partitions without the rules, and then moves the vertices into their domains.
Assignment start_from_nets(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                           Random& random) {
  const Goal plain{goal.limits, std::min(goal.occupied, graph.vertex_count()), goal.column_limits};
  const Assignment found = solve(graph.without_rules(), plain, preset, random).node_of;
  Gains gains(graph, goal, match_to_rules(graph, goal, found));
  shed(gains, Excess::misplaced);
  return gains.placement().assignment();
}

/// Tells whether so much weight must move that a fresh partition may beat a repaired old plan.
bool is_upheaval(const Hypergraph& graph, const Goal& goal, const Assignment& grown) {
  return evaluate(graph.weights(), goal, grown).overload > graph.total_weight() / 8;
}

Candidate search(const Hypergraph& graph, const Goal& goal, const Preset& preset, Random& random) {
  constexpr std::array most_cuts{1.5, 8.0};
  const Assignment grown = grow_from_rules(graph, goal);
  const bool tries_nets = !has_previous_nodes(graph) || is_upheaval(graph, goal, grown);
  const double cut = usual_net_weight(graph);
  Phases phases = preset.phases_for(graph);
  const int attempts = std::max(phases.runs, 2) + (has_previous_nodes(graph) && tries_nets ? 1 : 0);
  Candidate best = best_of(attempts, random.fork(), [&](int attempt, Random& own) {
    const bool from_nets = tries_nets && attempt == 0;
    const Deferral deferral{.cut = cut, .most_cuts = most_cuts[attempt % most_cuts.size()]};
    return settle(graph, goal, from_nets ? start_from_nets(graph, goal, preset, own) : grown,
                  deferral, phases, own);
  });
  // In replanning, more search would move more.
  phases.refinement.flows = phases.combines_with_flows;
  for (int cycle = 0;
       cycle < phases.generations && phases.combines_with_flows && !has_previous_nodes(graph);
       ++cycle) {
    best.keep_better(settle(graph, goal, best.node_of, {.cut = cut}, phases, random));
  }
  return best;
}

/// Returns a greedy packing with its cost lowered, or nothing if it does not meet the goal.
Candidate start_from_packing(const Hypergraph& graph, const Goal& goal, Random& random) {
  Assignment packed = pack_by_rules(graph.vertices(), goal);
  if (packed.empty() ||
      (graph.columns().empty() && evaluate(graph.weights(), goal, packed).overload > 0)) {
    return {};
  }
  Candidate found = refine(graph, goal, std::move(packed), quick_refinement, random);
  return found.quality.meets_goal() ? found : Candidate{};
}

}  // namespace

Candidate solve_with_rules(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                           Random& random) {
  const Labels clusters = peel_alike(graph, goal);
  Candidate best = search(contract(graph, clusters), goal, preset.for_core(), random);
  best.node_of = clusters.expand(best.node_of);
  if (!best.quality.meets_goal()) {
    best = refine(graph, goal, std::move(best.node_of), quick_refinement, random);
  }
  if (!best.quality.meets_goal() && goal.most_moved < weight_ceiling) {
    // Clusters may have spent the cap on more weight than had to move.
    Goal thrifty = goal;
    thrifty.move_price *= 1e6;
    best.keep_better(evaluate(
        graph, goal,
        refine(graph, thrifty, grow_from_rules(graph, goal), quick_refinement, random).node_of));
  }
  if (best.quality.overload > 0 || best.quality.broken > 0) {
    best.keep_better(start_from_packing(graph, goal, random));
  }
  return best;
}

// The cost that the plan has anyway is taken to be at least a cut for each node.
Goal with_move_price(const Hypergraph& graph, Goal goal) {
  if (has_previous_nodes(graph)) {
    goal.move_price = 0;
    const Weight cost = evaluate(graph, goal, grow_from_rules(graph, goal)).quality.cost;
    const double usual = static_cast<double>(cost) + usual_net_weight(graph) * goal.node_count();
    goal.move_price =
        reluctance_to_move * usual / static_cast<double>(graph.vertices().movable_weight() + 1);
  }
  return goal;
}

}  // namespace kinplace::detail
