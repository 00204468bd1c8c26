#include "planner/constraints/mending.hpp"

#include <utility>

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
  Puzzle puzzle{*graph.rules(),
                placement.goal(),
                within_limits ? graph.weights() : std::span<const Weight>{},
                {}};
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    if (graph.rules()->binds(vertex) || graph.weight(vertex) > slack) {
      puzzle.vertices.push_back(vertex);
    }
  }
  Assignment solution = placement.assignment();
  if (solve(puzzle, solution, search_steps, random).verdict == Verdict::solved) {
    const Candidate before{placement.assignment(), placement.quality()};
    adopt_solution(gains, puzzle, solution);
    shed(gains, Excess::load);
    if (before.quality < placement.quality()) {
      gains.adopt(before.node_of);
    }
  }
}

}  // namespace

void shed_under_rules(Gains& gains, const Patience& patience) {
  constexpr int most_trades = 12;
  shed(gains, Excess::misplaced, patience);
  for (int trade = 0; trade < most_trades && !shed(gains, Excess::either, patience).empty();) {
    ++trade;
  }
  if (patience.grain == 0) {
    shed(gains, Excess::memory);
  }
  shed(gains, Excess::load, patience);
}

void mend(Gains& gains, Random& random) {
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

void adopt_solution(Gains& gains, const Puzzle& puzzle, const Assignment& solution) {
  gains.adopt(solution);
  if (gains.placement().moved() > puzzle.goal.most_moved) {
    Assignment homes = solution;
    for (Vertex vertex = 0; vertex < std::ssize(homes); ++vertex) {
      const NodeId home = puzzle.rules.home(vertex);
      homes[vertex] = home == unlabelled ? homes[vertex] : home;
    }
    for (const Vertex vertex : puzzle.vertices) {
      homes[vertex] = solution[vertex];
    }
    gains.adopt(homes);
  }
}

}  // namespace kinplace::detail
