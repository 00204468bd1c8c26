#include "planner/search/ruled.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "planner/coarsening/levels.hpp"
#include "planner/coarsening/peeling.hpp"
#include "planner/core/best_of.hpp"
#include "planner/initial/starts.hpp"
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

/// The weight of the vertex that holds a random unit of the total, on average.
Weight usual_weight(const Hypergraph& graph) {
  double squares = 0;
  for (const Weight weight : graph.weights()) {
    squares += static_cast<double>(weight) * static_cast<double>(weight);
  }
  return static_cast<Weight>(squares / static_cast<double>(graph.total_weight() + 1)) + 1;
}

/// A region for each previous node and value of `kind`.
template <class Kind>
std::vector<std::int32_t> regions_by_previous_node(const Hypergraph& graph, Kind kind) {
  std::unordered_map<std::int64_t, std::int32_t> numbers;
  std::vector<std::int32_t> regions(graph.vertex_count());
  std::int64_t last = 0;
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    const std::int64_t key =
        (std::int64_t{kind(vertex)} << 32) + graph.rules()->previous_node(vertex);
    regions[vertex] = std::exchange(last, key) == key && vertex > 0
                          ? regions[vertex - 1]
                          : numbers.try_emplace(key, numbers.size()).first->second;
  }
  return regions;
}

/// Clusters of vertices with the same rules, light enough to leave the plan nearly free.
Labels peel_alike(const Hypergraph& graph, const Goal& goal) {
  const Rules& rules = *graph.rules();
  const auto kind = [&](Vertex vertex) {
    return rules.apart[vertex].empty() ? rules.domain(vertex) : ~vertex;
  };
  const Weight per_node = has_previous_nodes(graph) ? 256 : 32;
  return peel(graph, regions_by_previous_node(graph, kind),
              graph.total_weight() / goal.node_count() / per_node);
}

/// A V-cycle from a start that may be far from the goal.
Candidate settle(const Hypergraph& graph, const Goal& goal, const Assignment& start,
                 StoppingRule stopping, Refinement refinement, Random& random) {
  constexpr std::int64_t per_node = 4;
  const auto kind = [&](Vertex vertex) {
    return graph.rules()->is_pinned(vertex) ? ~start[vertex] : start[vertex];
  };
  const std::int64_t count = per_node * goal.node_count();
  const ClusterRules rules{
      .weight = 2 * graph.total_weight() / count + 1,
      .count = static_cast<Vertex>(std::min<std::int64_t>(count, graph.vertex_count())),
      .peel = true};
  Levels levels(graph, regions_by_previous_node(graph, kind), rules, random);
  Assignment node_of = levels.condense(start);
  while (!levels.at_finest()) {
    stopping.grain = usual_weight(levels.coarsest());
    node_of = levels.uncoarsen(refine_with_stopping_rule(
        levels.coarsest(), goal, std::move(node_of), stopping, refinement, random));
  }
  return refine(graph, goal, std::move(node_of), refinement, random);
}

/// The best assignment for the nets alone, with its vertices then moved into their domains.
Assignment start_from_nets(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                           Random& random) {
  const Goal plain{goal.limits, std::min(goal.occupied, graph.vertex_count())};
  const Assignment found = solve(graph.without_rules(), plain, preset, random).node_of;
  Gains gains(graph, goal, match_to_rules(graph, goal, found));
  shed(gains, Excess::misplaced);
  return gains.placement().assignment();
}

/// Whether so much has to find a new node that a new plan may do better than the old one mended.
bool is_upheaval(const Hypergraph& graph, const Goal& goal, const Assignment& grown) {
  return evaluate(graph.weights(), goal, grown).overload > graph.total_weight() / 8;
}

Candidate search(const Hypergraph& graph, const Goal& goal, const Preset& preset, Random& random) {
  constexpr std::array most_cuts{1.5, 8.0};
  const Assignment grown = grow_from_rules(graph, goal);
  const bool tries_nets = !has_previous_nodes(graph) || is_upheaval(graph, goal, grown);
  const double cut = usual_net_weight(graph);
  const int attempts =
      std::max(preset.starts, 2) + (has_previous_nodes(graph) && tries_nets ? 1 : 0);
  return best_of(attempts, random.fork(), [&](int attempt, Random& own) {
    const bool from_nets = tries_nets && attempt == 0;
    const StoppingRule stopping{.cut = cut, .most_cuts = most_cuts[attempt % most_cuts.size()]};
    return settle(graph, goal, from_nets ? start_from_nets(graph, goal, preset, own) : grown,
                  stopping, preset.refinement, own);
  });
}

}  // namespace

Candidate solve_with_rules(const Hypergraph& graph, const Goal& goal, const Preset& preset,
                           Random& random) {
  const Labels clusters = peel_alike(graph, goal);
  Candidate best = search(contract(graph, clusters), goal, preset.for_core(), random);
  best.node_of = clusters.expand(best.node_of);
  if (!best.quality.meets_goal()) {
    best = refine(graph, goal, std::move(best.node_of), Refinement::moves, random);
  }
  if (!best.quality.meets_goal() && goal.most_moved < weight_ceiling) {
    // Clusters may have spent the cap on more weight than had to move.
    Goal thrifty = goal;
    thrifty.move_price *= 1e6;
    best.keep_better(evaluate(
        graph, goal,
        refine(graph, thrifty, grow_from_rules(graph, goal), Refinement::moves, random).node_of));
  }
  return best;
}

// Moving a hundredth of the weight must save a few hundredths of the cost that the plan has anyway,
// which is taken to be at least a cut for each node.
Goal with_move_price(const Hypergraph& graph, Goal goal) {
  constexpr double reluctance = 4;
  if (has_previous_nodes(graph)) {
    goal.move_price = 0;
    const Weight cost = evaluate(graph, goal, grow_from_rules(graph, goal)).quality.cost;
    const double usual = static_cast<double>(cost) + usual_net_weight(graph) * goal.node_count();
    goal.move_price = reluctance * usual / static_cast<double>(graph.total_weight() + 1);
  }
  return goal;
}

}  // namespace kinplace::detail
