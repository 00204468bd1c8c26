#include "planner/search/solve.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "planner/coarsening/peeling.hpp"
#include "planner/core/connectivity.hpp"
#include "planner/core/contraction.hpp"
#include "planner/packing/packing.hpp"
#include "planner/search/evolution.hpp"
#include "planner/search/multilevel.hpp"
#include "planner/search/ruled.hpp"
#include "planner/trees/tree_cutting.hpp"

namespace kinplace::detail {
namespace {

/// Tells whether a forest's assignment meets the goal at the lower bound on its cost, which is the
/// fewest cuts that make enough pieces, each at the lowest net weight.
bool is_optimal(const Hypergraph& graph, const Goal& goal, const Quality& quality) {
  const Labels components = connected_components(graph);
  const Weight limit = std::max<Weight>(goal.largest_limit(), 1);
  Weight pieces = 0;
  for (const Weight weight : components.sum(graph.weights())) {
    pieces += std::max<Weight>(weight - 1, 0) / limit + 1;
  }
  const Weight cuts = std::max<Weight>(pieces, goal.occupied) - components.count;
  const Weight cheapest = std::ranges::min(graph.net_weights());
  return quality.meets_goal() && (quality.cost + cheapest - 1) / cheapest <= cuts;
}

/// Returns the tree method's result, or nothing if the hypergraph has cycles.
Candidate cut_if_forest(const Hypergraph& graph, const Goal& goal) {
  const Forest forest(graph);
  return forest.complete ? cut_forest(graph, forest, goal) : Candidate{};
}

Candidate cut_with_cycles(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                          Random& random) {
  constexpr Weight per_node = 32;
  if (!preset.is_hurried) {
    return evolve(graph, goal, {}, preset, random);
  }
  const Labels core = peel(graph, {}, graph.total_weight() / goal.node_count() / per_node);
  const Candidate found = evolve(contract(graph, core), goal, {}, preset.for_core(), random);
  return {core.expand(found.node_of), found.quality};
}

Candidate cut(const Hypergraph& given, const Goal& goal, const Preset& preset, Random& random) {
  if (given.pin_count() - given.net_count() >= given.vertex_count()) {
    return cut_with_cycles(given, goal, preset, random);
  }
  const GeneralLayout layout(given);
  const Hypergraph& graph = layout.graph();
  Candidate tree = cut_if_forest(graph, goal);
  if (tree.node_of.empty()) {
    return cut_with_cycles(given, goal, preset, random);
  }
  // The tree method counts cuts and pays little heed to their prices, so unequal ones need a
  // search.
  const auto prices = graph.net_weights();
  const bool equal_prices = std::ranges::adjacent_find(prices, std::not_equal_to{}) == prices.end();
  const std::int64_t most_pins = preset.largest_searched_forest * (equal_prices ? 1 : 100);
  if (prices.empty() || graph.pin_count() > most_pins || is_optimal(graph, goal, tree.quality)) {
    return tree.quality.meets_goal()
               ? tree
               : refine(graph, goal, std::move(tree.node_of), quick_refinement, random);
  }
  return evolve(graph, goal, std::move(tree), preset, random);
}

/// Cuts the components that are heavier than a threshold, and packs the others whole beside them.
class ComponentPlanner {
 public:
  ComponentPlanner(const Hypergraph& graph, const Goal& goal, const Preset& preset, Random& random)
      : graph_(graph),
        goal_(goal),
        preset_(preset),
        random_(random),
        components_(connected_components(graph)),
        weights_(components_.sum(graph.weights())) {}

  [[nodiscard]] std::int64_t count_within(Weight threshold) const {
    return std::ranges::count_if(weights_, [&](Weight weight) { return weight <= threshold; });
  }

  Candidate plan(Weight threshold) {
    const std::int64_t whole = count_within(threshold);
    if (whole == 0) {
      return cut(graph_, goal_, preset_, random_);
    }
    const Labels core = Labels::select(graph_.vertex_count(), [&](Vertex vertex) {
      return weights_[components_.of[vertex]] > threshold;
    });
    if (core.count == 0) {
      return evaluate(graph_, goal_, components_.expand(pack(weights_, goal_).node_of));
    }
    const Goal core_goal{goal_.limits,
                         static_cast<NodeId>(std::max<std::int64_t>(goal_.occupied - whole, 0))};
    const Candidate core_cut = cut(contract(graph_, core), core_goal, preset_, random_);
    return evaluate(graph_, goal_, pack_around(core.expand(core_cut.node_of)));
  }

 private:
  /// Places the components whose vertices have no node yet. If they do not fit in the room that is
  /// left, the pieces of the others are packed anew with them.
  [[nodiscard]] Assignment pack_around(Assignment node_of) const {
    Goal rooms{goal_.limits};
    std::vector<Weight> unplaced = weights_;
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      if (node_of[vertex] != unlabelled) {
        rooms.limits[node_of[vertex]] -= graph_.weight(vertex);
        unplaced[components_.of[vertex]] = 0;
      }
    }
    const Assignment packed = pack(unplaced, rooms).node_of;
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      if (node_of[vertex] == unlabelled) {
        node_of[vertex] = packed[components_.of[vertex]];
      }
    }
    const Quality quality = evaluate(graph_.weights(), goal_, node_of);
    if (quality.meets_goal()) {
      return node_of;
    }
    const Labels pieces = connected_pieces(graph_, node_of, goal_.node_count());
    const std::vector<Weight> weights = pieces.sum(graph_.weights());
    Candidate repacked = level(weights, goal_, pieces.condense(node_of));
    repacked.keep_better(pack(weights, goal_));
    return pieces.expand(repacked.node_of);
  }

  const Hypergraph& graph_;
  const Goal& goal_;
  const Preset& preset_;
  Random& random_;
  Labels components_;
  std::vector<Weight> weights_;  ///< The weight of each component.
};

/// Solves for a goal whose limits are in descending order.
Candidate solve_in_order(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                         Random& random) {
  ComponentPlanner planner(graph, goal, preset, random);
  const auto repaired = [&](Candidate candidate) {
    return candidate.quality.meets_goal()
               ? candidate
               : refine(graph, goal, std::move(candidate.node_of), quick_refinement, random);
  };
  Candidate first = planner.plan(goal.largest_limit());
  const Weight slack = goal.slack(graph.total_weight());
  if (first.quality.meets_goal() ||
      planner.count_within(slack) == planner.count_within(goal.largest_limit())) {
    return repaired(std::move(first));
  }
  // The components do not pack whole, so all that might lack room are cut together.
  Candidate best = repaired(std::move(first));
  best.keep_better(repaired(planner.plan(slack)));
  return best;
}

/// Solves for several weights by the multilevel driver, since packing components and cutting trees
/// handle only one.
Candidate solve_with_columns(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                             Random& random) {
  Candidate best = cut_with_cycles(graph, goal, preset, random);
  if (!best.quality.meets_goal()) {
    best = refine(graph, goal, std::move(best.node_of), quick_refinement, random);
  }
  if (best.quality.overload > 0) {
    Candidate packed =
        refine(graph, goal, pack_evenly(graph.vertices(), goal), repair_only, random);
    if (packed.quality.overload == 0) {
      best = run_v_cycle(graph, goal, packed.node_of, {packed.node_of}, preset.phases_for(graph),
                         random);
      best.keep_better(std::move(packed));
    }
  }
  return best;
}

}  // namespace

Candidate solve(const Hypergraph& graph, const Goal& goal, const Preset& preset, Random& random) {
  if (graph.rules() != nullptr) {
    return solve_with_rules(graph, goal, preset, random);
  }
  if (!graph.columns().empty()) {
    return solve_with_columns(graph, goal, preset, random);
  }
  if (std::ranges::is_sorted(goal.limits, std::greater{})) {
    return solve_in_order(graph, goal, preset, random);
  }
  Goal sorted{goal.limits, goal.occupied};
  std::ranges::sort(sorted.limits, std::greater{});
  Candidate found = solve_in_order(graph, sorted, preset, random);
  found.node_of =
      Labels{std::move(found.node_of), goal.node_count()}.expand(heaviest_first(goal.limits));
  return found;
}

}  // namespace kinplace::detail
