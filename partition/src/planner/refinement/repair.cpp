#include "planner/refinement/repair.hpp"

#include <algorithm>
#include <utility>

#include "planner/moves/filling.hpp"
#include "planner/moves/rebalancing.hpp"
#include "planner/moves/swapping.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

/// Packs heaviest first. Each item keeps its node if it still fits, or else takes the roomiest.
Assignment pack_near(std::span<const Weight> weights, const Goal& goal, Assignment node_of) {
  Rooms rooms(goal.limits);
  for (const auto item : heaviest_first(weights)) {
    if (rooms.room(node_of[item]) < weights[item]) {
      node_of[item] = rooms.roomiest();
    }
    rooms.add(node_of[item], weights[item]);
  }
  return node_of;
}

/// Packs the vertices that are too heavy to be sure of finding room, ignoring the others. If those
/// fit, shedding always succeeds (after Heuer, Maas and Schlag's prepacking).
void prepack_heavy_vertices(Gains& gains) {
  const Placement& placement = gains.placement();
  const Hypergraph& graph = placement.graph();
  const Goal goal{.limits = placement.goal().limits};
  const Weight slack = goal.slack(graph.total_weight());
  const Labels heavy = Labels::select(graph.vertex_count(),
                                      [&](Vertex vertex) { return graph.weight(vertex) > slack; });
  const std::vector<Weight> weights = heavy.sum(graph.weights());
  Assignment packed = pack_near(weights, goal, heavy.condense(placement.assignment()));
  if (evaluate(weights, goal, packed).overload > 0) {
    Candidate best = level(weights, goal, std::move(packed));
    if (best.quality.overload > 0) {
      best.keep_better(pack(weights, goal));
    }
    packed = std::move(best.node_of);
  }
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    if (heavy.of[vertex] != unlabelled && packed[heavy.of[vertex]] != placement.node_of(vertex)) {
      gains.move(vertex, packed[heavy.of[vertex]]);
    }
  }
}

/// Places anew the vertices that cannot be sure of finding a node after the others: those with a
/// rule, and where the limits count, the heavy ones.
void search_anew(Gains& gains, bool within_limits, Random& random) {
  constexpr std::int64_t steps = 400'000;
  const Placement& placement = gains.placement();
  const Hypergraph& graph = placement.graph();
  const Weight slack =
      within_limits ? placement.goal().slack(graph.total_weight()) : weight_ceiling;
  ConstraintProblem problem{*graph.rules(),
                            placement.goal(),
                            within_limits ? graph.weights() : std::span<const Weight>{},
                            {}};
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    if (graph.rules()->binds(vertex) || graph.weight(vertex) > slack) {
      problem.vertices.push_back(vertex);
    }
  }
  if (within_limits && std::ssize(problem.vertices) > steps / 16) {
    return;  // the search would hardly get to each vertex once
  }
  Assignment solution = placement.assignment();
  if (solve(problem, solution, steps, random).verdict == Verdict::solved) {
    adopt_solution(gains, problem, solution);
  }
}

void move_and_swap(Gains& gains) {
  const Placement& placement = gains.placement();
  // Shedding is serial, and cuts less than rebalancing only where nets have many pins.
  if (placement.graph().is_plain()) {
    Bitmap boundary = placement.boundary();
    Bitmap touched(placement.graph().vertex_count());
    rebalance(gains, boundary, touched);
  }
  shed_all(gains);
  for (Weight overload = weight_ceiling; placement.overload() < overload - overload / 8;) {
    overload = placement.overload();
    swap_overload_away(gains);
    shed(gains, Excess::load);
  }
}

}  // namespace

void repair(Gains& gains, Random& random) {
  const Placement& placement = gains.placement();
  const auto is_broken = [&] {
    return placement.tracker() != nullptr && placement.tracker()->broken() > 0;
  };
  const auto attempt = [&](const auto& means) {
    if (is_broken() || placement.overload() > 0) {
      const Candidate before{placement.assignment(), placement.quality()};
      means();
      shed(gains, Excess::load);
      if (before.quality < placement.quality()) {
        gains.adopt(before.node_of);
      }
    }
  };
  attempt([&] { move_and_swap(gains); });
  if (placement.tracker() != nullptr) {
    attempt([&] { search_anew(gains, true, random); });
  } else if (placement.graph().columns().empty()) {
    attempt([&] { prepack_heavy_vertices(gains); });
  }
  if (is_broken()) {
    attempt([&] { search_anew(gains, false, random); });
  }
  if (placement.loads().missing_nodes() > 0) {
    occupy_missing_nodes(gains);
  }
  if (!placement.goal().least.empty()) {
    fill_light_nodes(gains);
  }
}

void shed_all(Gains& gains, const Deferral& deferral) {
  shed(gains, Excess::misplaced, deferral);
  shed(gains, Excess::either, deferral);
  if (deferral.grain == 0) {
    shed(gains, Excess::memory);
  }
  shed(gains, Excess::load, deferral);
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

void adopt_solution(Gains& gains, const ConstraintProblem& problem, const Assignment& solution) {
  gains.adopt(solution);
  if (gains.placement().moved() > problem.goal.most_moved) {
    Assignment previous_nodes = solution;
    for (Vertex vertex = 0; vertex < std::ssize(previous_nodes); ++vertex) {
      const NodeId previous_node = problem.rules.previous_node(vertex);
      previous_nodes[vertex] = previous_node == unlabelled ? previous_nodes[vertex] : previous_node;
    }
    for (const Vertex vertex : problem.vertices) {
      previous_nodes[vertex] = solution[vertex];
    }
    gains.adopt(previous_nodes);
  }
}

}  // namespace kinplace::detail
