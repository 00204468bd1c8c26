#include "planner/on_nodes.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include "planner/core/connectivity.hpp"
#include "planner/objective.hpp"
#include "planner/packing/packing.hpp"
#include "planner/refinement/evening.hpp"
#include "planner/refinement/repair.hpp"
#include "planner/search/exact.hpp"
#include "planner/search/multilevel.hpp"
#include "planner/search/ruled.hpp"
#include "planner/search/solve.hpp"
#include "planner/trees/regrouping.hpp"

namespace kinplace::detail {
namespace {

bool has_equal_limits(const Goal& goal) {
  return std::ranges::min(goal.limits) == goal.largest_limit();
}

/// Evens out the loads in proportion to the nodes' limits, and keeps the result if it is no worse.
Candidate even_out_shares(const Hypergraph& graph, const Goal& goal, Candidate best) {
  Goal shares = goal;
  shares.limits = load_limits(graph.total_weight(), goal.limits, 0);
  Candidate even = evaluate(graph, goal, even_out(graph, shares, best.node_of));
  best.quality.peak = weight_ceiling;
  return even.quality < best.quality ? even : best;
}

class Planner {
 public:
  Planner(const Families& families, Goal goal, const Search& search)
      : families_(families),
        goal_(std::move(goal)),
        objective_(search.objective),
        preset_(search.preset),
        random_(search.random) {}

  Assignment run() {
    Candidate best = plan();
    if (best.quality.overload > 0 && best.quality.broken == 0 && goal_.column_limits.empty()) {
      best = families_.rules() == nullptr ? plan_beyond_limits(std::move(best))
                                          : plan_beyond_limits_with_rules(std::move(best));
    }
    return std::move(best.node_of);
  }

 private:
  [[nodiscard]] bool has_previous_nodes() const {
    return families_.rules() != nullptr && !families_.rules()->previous_loads.empty();
  }

  /// Sets the price of moves to suit this hypergraph's costs, and returns the goal.
  const Goal& goal_for(const Hypergraph& graph) { return goal_ = with_move_price(graph, goal_); }

  Candidate plan() {
    if (objective_ == Objective::traffic || !families_.has_parents()) {
      const Hypergraph graph = objective_graph(families_, Measure::traffic);
      Candidate found = solve(graph, goal_for(graph), preset_, random_);
      return deserves_polish(found) ? polish(graph, std::move(found.node_of)) : found;
    }
    Candidate found = keep_siblings_together();
    return deserves_polish(found) ? polish_siblings(std::move(found.node_of)) : found;
  }

  Candidate polish_siblings(Assignment node_of) {
    const Hypergraph graph = objective_graph(families_, Measure::splits_then_strays);
    const Goal& goal = goal_for(graph);
    Candidate polished =
        polish(graph, refine(graph, goal, node_of, quick_refinement, random_).node_of);
    if (!is_ranking_rounded(families_)) {
      return polished;
    }
    // Rounded weights may have traded a costly split for cheap ones, so the true ones decide.
    const Hypergraph siblings = objective_graph(families_, Measure::splits);
    Candidate best = evaluate(siblings, goal_for(siblings), std::move(polished.node_of));
    Candidate before = evaluate(siblings, goal_, std::move(node_of));
    const auto rank = [](const Quality& q) {
      return std::tuple(q.broken, q.overload, q.missing_nodes, q.cost);
    };
    return rank(before.quality) < rank(best.quality) ? before : best;
  }

  /// Minimises splits, and then places the resulting pieces for the least traffic. Each piece stays
  /// whole, so the second step adds no split and minimises strays.
  Candidate keep_siblings_together() {
    Labels pieces;
    std::optional<Labels> regrouped;
    Assignment start;
    std::int64_t broken = 0;
    {
      const Hypergraph siblings = objective_graph(families_, Measure::splits);
      const auto [node_of, quality] = solve(siblings, goal_for(siblings), preset_, random_);
      broken = quality.broken;
      pieces = connected_pieces(siblings, node_of, goal_.node_count());
      start = pieces.condense(node_of);
      if (families_.rules() == nullptr && goal_.column_limits.empty()) {
        regrouped = regroup_split_families(families_, GeneralLayout(siblings).graph(), pieces,
                                           goal_.largest_limit());
      }
    }
    if (regrouped) {
      Candidate best =
          solve(traffic_between(families_, *regrouped), goal_, preset_.lighter(), random_);
      if (best.quality.meets_goal()) {
        return {regrouped->expand(best.node_of), best.quality};
      }
    }
    const Hypergraph graph = traffic_between(families_, pieces);
    Candidate best = solve(graph, goal_for(graph), preset_.lighter(), random_);
    if (!best.quality.meets_goal()) {
      best.keep_better(
          run_v_cycle(graph, goal_, start, {start}, preset_.phases_for(graph), random_));
    }
    // Rules that are broken within a piece do not show in the contracted hypergraph.
    best.quality.broken += broken;
    return {pieces.expand(best.node_of), best.quality};
  }

  /// Tells whether to polish. A valid plan that is hurried or a replan is polished only if it is
  /// tiny; in replanning, polishing would move more weight.
  [[nodiscard]] bool deserves_polish(const Candidate& found) const {
    return !found.quality.meets_goal() || families_.vertex_count() <= most_exact_vertices ||
           (!preset_.is_hurried && !has_previous_nodes());
  }

  Candidate polish(const Hypergraph& graph, Assignment node_of) {
    Candidate best = evaluate(
        graph, goal_,
        has_previous_nodes() ? std::move(node_of) : even_out(graph, goal_, std::move(node_of)));
    if (std::max(graph.vertex_count(), goal_.node_count()) <= most_exact_vertices) {
      best = search_exactly(graph, goal_, std::move(best), preset_.exact_steps);
    }
    return has_previous_nodes() || has_equal_limits(goal_) || !graph.columns().empty()
               ? best
               : even_out_shares(graph, goal_, std::move(best));
  }

  /// Plans again with the limits raised to the lowest peak that packing finds. If that peak is
  /// within a thousandth of the limits, they rise by the whole thousandth, provided that this
  /// halves the cost.
  Candidate plan_beyond_limits(Candidate missed) {
    const std::vector<Weight>& weights = families_.vertex_weights();
    const Goal strict = goal_;
    const auto plan_with = [&](Weight excess) {
      goal_ = strict.loosened(excess);
      Candidate relaxed = plan();
      relaxed.quality.peak += excess;
      return relaxed;
    };
    const Weight excess =
        std::min(pack(weights, goal_).quality.peak,
                 evaluate(weights, goal_, pack_greedily(weights, goal_.limits)).peak);
    if (const Weight thousandth = strict.largest_limit() / 1000; excess < thousandth) {
      const Hypergraph graph = objective_graph(families_, first_measure(objective_));
      Candidate loose = plan_with(thousandth);
      if (loose.quality.overload == 0 &&
          net_cost(graph, loose.node_of, goal_.node_count()) <
              net_cost(graph, missed.node_of, goal_.node_count()) / 2) {
        return loose;
      }
    }
    if (missed.quality.peak < excess) {
      return missed;
    }
    Candidate relaxed = plan_with(excess);
    return relaxed.quality.peak <= missed.quality.peak ? relaxed : missed;
  }

  /// Plans again with the limits raised to just above the most even loads that moves within the
  /// rules reach.
  Candidate plan_beyond_limits_with_rules(Candidate missed) {
    const Hypergraph graph = objective_graph(families_, first_measure(objective_));
    const Goal& goal = goal_for(graph);
    Candidate even = evaluate(graph, goal, spread_overload(graph, goal, missed.node_of));
    if (even.quality.peak >=
            missed.quality.peak - (even.quality.overload > 0 ? goal.largest_limit() / 100 : 0) ||
        even.quality.missing_nodes > missed.quality.missing_nodes) {
      return missed;
    }
    const auto loads = Labels{even.node_of, goal.node_count()}.sum(graph.weights());
    for (NodeId node = 0; node < goal.node_count(); ++node) {
      const Weight excess = std::max<Weight>(loads[node] - goal.limits[node], 0);
      goal_.limits[node] += excess + std::min(excess / 2, loads[node] / 50);
    }
    Candidate relaxed = plan();
    return relaxed.quality.meets_goal() ? relaxed : even;
  }

  const Families& families_;
  Goal goal_;
  Objective objective_;
  Preset preset_;
  Random random_;
};

}  // namespace

Assignment place_on_nodes(const Families& families, Goal goal, const Search& search) {
  Assignment node_of(families.vertex_count(), 0);
  if (goal.node_count() == 1 || node_of.empty()) {
    return node_of;
  }
  if (goal.node_count() >= families.vertex_count() && has_equal_limits(goal) &&
      families.rules() == nullptr) {
    std::iota(node_of.begin(), node_of.end(), 0);
    return node_of;
  }
  return Planner(families, std::move(goal), search).run();
}

}  // namespace kinplace::detail
