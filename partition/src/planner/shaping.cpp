#include "planner/shaping.hpp"

#include <algorithm>
#include <utility>

#include "planner/core/connectivity.hpp"
#include "planner/objective.hpp"
#include "planner/packing/packing.hpp"
#include "planner/refinement/connecting.hpp"
#include "planner/search/multilevel.hpp"
#include "planner/search/ruled.hpp"

namespace kinplace::detail {
namespace {

/// Raises the limits that the assignment misses, since planning has found them out of reach.
void accept_overload(const VertexData& vertices, const Assignment& node_of, Goal& goal) {
  const auto raise = [&](std::span<const Weight> weights, std::vector<Weight>& limits) {
    std::ranges::transform(sum_by_label(node_of, goal.node_count(), weights), limits,
                           limits.begin(), [](Weight a, Weight b) { return std::max(a, b); });
  };
  raise(vertices.weights, goal.limits);
  for (std::size_t column = 0; column < vertices.columns.size(); ++column) {
    raise(vertices.columns[column], goal.column_limits[column]);
  }
}

/// A V-cycle fills light nodes with whole clusters. Where vertices are too heavy for that, an even
/// packing is the start.
Candidate meet_least_loads(const Hypergraph& graph, const Goal& goal, const Phases& phases,
                           Candidate best, Random& random) {
  const Assignment start = best.node_of;
  best.keep_better(refine(graph, goal, start, phases.refinement, random));
  if (graph.rules() == nullptr) {
    best.keep_better(run_v_cycle(graph, goal, start, {start}, phases, random));
  }
  if (best.quality.shortfall > 0) {
    const Assignment even = pack_evenly(graph.vertices(), goal);
    best.keep_better(refine(graph, goal, even, phases.refinement, random));
  }
  return best;
}

/// Each attempt connects the nodes, and what then misses the goal is repaired at the price of some
/// pieces. Further attempts start in turn from there and from a new partition.
Candidate connect(const Hypergraph& graph, const Goal& goal, const Preset& preset, Candidate best,
                  Random& random) {
  const GeneralLayout layout(graph);
  const Labels components = connected_components(graph);
  const auto rank = [&](const Candidate& found) {
    const Quality& quality = found.quality;
    const Labels pieces = connected_pieces(graph, found.node_of, goal.node_count());
    const auto shares = overlay(pieces.condense(components.of), pieces.condense(found.node_of));
    const std::int32_t extra_pieces = pieces.count - (std::ranges::max(shares) + 1);
    return std::tuple(quality.broken, quality.overload, quality.missing_nodes, quality.shortfall,
                      extra_pieces, quality.cost);
  };
  auto best_rank = rank(best);
  Assignment start = best.node_of;
  for (int attempt = 0; attempt < preset.connecting_attempts && std::get<4>(best_rank) > 0;
       ++attempt) {
    if (attempt % 2 == 0 && attempt > 0 && graph.rules() == nullptr) {
      start = partition_multilevel(graph, goal, preset.lighter().phases_for(graph), attempt, random)
                  .node_of;
    }
    Gains gains(layout.graph(), goal, std::move(start));
    connect_nodes(gains);
    Candidate found = refine(graph, goal, gains.placement().assignment(), repair_only, random);
    start = found.node_of;
    if (const auto found_rank = rank(found); found_rank < best_rank) {
      best = std::move(found);
      best_rank = found_rank;
    }
  }
  return best;
}

}  // namespace

Assignment shape_nodes(const Families& families, Goal goal, bool connects, const Search& search,
                       Assignment node_of) {
  const bool ranks_splits = search.objective == Objective::siblings && families.has_parents();
  // A family that costs nothing still connects its members.
  const Hypergraph graph =
      objective_graph(connects ? families.with_positive_weights() : families,
                      ranks_splits ? Measure::splits_then_strays : Measure::traffic);
  accept_overload(graph.vertices(), node_of, goal);
  goal = with_move_price(graph, std::move(goal));
  Random random = search.random.branch(0);
  Candidate best = evaluate(graph, goal, std::move(node_of));
  if (best.quality.shortfall > 0) {
    best = meet_least_loads(graph, goal, search.preset.phases_for(graph), std::move(best), random);
  }
  if (connects) {
    best = connect(graph, goal, search.preset, std::move(best), random);
  }
  return std::move(best.node_of);
}

}  // namespace kinplace::detail
