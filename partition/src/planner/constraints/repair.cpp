#include "planner/constraints/repair.hpp"

#include "planner/moves/swapping.hpp"

namespace kinplace::detail {
namespace {

constexpr std::int64_t search_steps = 400'000;

/// Places anew the vertices that cannot be sure of finding a node after the others: those with a
/// rule, and where the limits count, the heavy ones.
void search(Gains& gains, bool within_limits, Random& random) {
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
  Assignment solution = placement.assignment();
  if (solve(problem, solution, search_steps, random).verdict == Verdict::solved) {
    const Candidate before{placement.assignment(), placement.quality()};
    adopt_solution(gains, problem, solution);
    shed(gains, Excess::load);
    if (before.quality < placement.quality()) {
      gains.adopt(before.node_of);
    }
  }
}

}  // namespace

void shed_under_rules(Gains& gains, const StoppingRule& stopping) {
  constexpr int most_trades = 12;
  shed(gains, Excess::misplaced, stopping);
  for (int trade = 0; trade < most_trades && !shed(gains, Excess::either, stopping).empty();) {
    ++trade;
  }
  if (stopping.grain == 0) {
    shed(gains, Excess::memory);
  }
  shed(gains, Excess::load, stopping);
}

void repair_under_rules(Gains& gains, Random& random) {
  const Placement& placement = gains.placement();
  const Quality first = placement.quality();
  if (first.broken == 0 && first.overload == 0) {
    return;
  }
  const Assignment before = placement.assignment();
  shed_under_rules(gains, {});
  for (Weight overload = weight_ceiling; placement.overload() < overload - overload / 8;) {
    overload = placement.overload();
    swap_overload_away(gains);
    shed(gains, Excess::load);
  }
  if (first < placement.quality()) {
    gains.adopt(before);
  }
  if (placement.quality().broken > 0 || placement.overload() > 0) {
    search(gains, true, random);
  }
  if (placement.quality().broken > 0) {
    search(gains, false, random);
  }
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
