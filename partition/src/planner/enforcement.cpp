#include "planner/enforcement.hpp"

#include <string_view>
#include <utility>

#include "planner/refinement/refine.hpp"
#include "planner/refinement/repair.hpp"

namespace kinplace::detail {
namespace {

/// Shrinks a conflict by leaving out each vertex without which the others still cannot be placed.
std::vector<Vertex> smallest_conflict(ConstraintProblem problem, const Assignment& node_of,
                                      Random& random) {
  constexpr std::int64_t most_vertices = 64;
  constexpr std::int64_t steps = 200'000;
  for (auto at = std::ssize(problem.vertices) - 1; at >= 0 && at < most_vertices; --at) {
    ConstraintProblem fewer = problem;
    fewer.vertices.erase(fewer.vertices.begin() + at);
    Assignment scratch = node_of;
    if (solve(fewer, scratch, steps, random).verdict == Verdict::impossible) {
      problem.vertices = std::move(fewer.vertices);
    }
  }
  return std::move(problem.vertices);
}

void require_solution(ConstraintProblem problem, Assignment& node_of, std::string_view cause,
                      std::int64_t steps, const ConflictReporter& reporter, Random& random) {
  auto [verdict, culprits] = solve(problem, node_of, steps, random);
  if (verdict == Verdict::impossible) {
    problem.vertices = std::move(culprits);
    culprits = smallest_conflict(problem, node_of, random);
  }
  if (verdict != Verdict::solved) {
    reporter.vertices(cause, culprits, verdict);
  }
}

}  // namespace

// One kind of rule after another joins the search, so that an error can name the one at fault.
Assignment enforce_rules(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                         std::int64_t steps, const ConflictReporter& reporter, Random& random) {
  const Rules& rules = *graph.rules();
  Goal part{.limits = goal.limits, .hosts = goal.hosts};
  ConstraintProblem problem{rules, part, {}, {}};
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    if (rules.binds(vertex)) {
      problem.vertices.push_back(vertex);
    }
  }
  Gains gains(graph, goal, node_of);
  const auto require = [&](std::string_view cause) {
    require_solution(problem, node_of, cause, steps, reporter, random);
  };
  require("the hosts that are open to these entities do not keep them apart");
  if (!goal.memory.empty()) {
    part.memory = goal.memory;
    require("the nodes that are open to these entities do not have the memory for them all");
  }
  if (goal.most_moved < weight_ceiling) {
    part.most_moved = goal.most_moved;
    require("placing these entities moves more weight than the cap (--max-moved) allows");
  }
  adopt_solution(gains, problem, node_of);
  return refine(graph, goal, gains.placement().assignment(), quick_refinement, random).node_of;
}

}  // namespace kinplace::detail
