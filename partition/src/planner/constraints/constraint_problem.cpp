#include "planner/constraints/constraint_problem.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace kinplace::detail {
namespace {

std::vector<Vertex> hardest_first(const ConstraintProblem& problem) {
  const Rules& rules = problem.rules;
  const auto ease = [&](Vertex vertex) {
    const auto domain = rules.domains.nodes(rules.domain(vertex));
    return std::tuple(domain.empty() ? problem.goal.node_count() : std::ssize(domain),
                      -std::ssize(rules.apart[vertex]), -problem.weight(vertex),
                      -problem.memory(vertex));
  };
  std::vector<Vertex> order = problem.vertices;
  std::ranges::stable_sort(order, {}, ease);
  return order;
}

/// Returns the sets that apart groups connect, in breadth-first order so that clashes show early.
std::vector<std::vector<Vertex>> rival_sets(const Rules& rules, const std::vector<Vertex>& order) {
  std::unordered_map<std::int32_t, std::vector<Vertex>> members;
  for (const Vertex vertex : order) {
    for (const std::int32_t group : rules.apart[vertex]) {
      members[group].push_back(vertex);
    }
  }
  std::vector<std::vector<Vertex>> sets;
  std::unordered_set<Vertex> reached;
  for (const Vertex first : order) {
    if (!reached.insert(first).second) {
      continue;
    }
    std::vector<Vertex>& set = sets.emplace_back(1, first);
    for (std::size_t at = 0; at < set.size(); ++at) {
      for (const std::int32_t group : rules.apart[set[at]]) {
        std::ranges::copy_if(std::exchange(members[group], {}), std::back_inserter(set),
                             [&](Vertex rival) { return reached.insert(rival).second; });
      }
    }
    std::ranges::stable_partition(set, [&](Vertex vertex) { return rules.is_pinned(vertex); });
  }
  return sets;
}

Outcome solve_in_order(const ConstraintProblem& problem, Assignment& node_of, std::int64_t steps,
                       Random& random) {
  const std::int64_t linear = 4 * std::ssize(problem.vertices) + problem.goal.node_count();
  Verdict verdict = backtrack(problem, Fit::near, node_of, steps / 16 + linear);
  if (verdict == Verdict::unknown) {
    std::vector<Vertex> breaking =
        lower_conflicts(problem, node_of, steps / 2 + 16 * linear, random);
    verdict = breaking.empty() ? Verdict::solved
                               : backtrack(problem, Fit::tight, node_of, steps / 2 + linear);
    if (verdict == Verdict::unknown) {
      return {verdict, std::move(breaking)};
    }
  }
  return verdict == Verdict::solved ? Outcome{} : Outcome{verdict, problem.vertices};
}

}  // namespace

Outcome solve(const ConstraintProblem& problem, Assignment& node_of, std::int64_t steps,
              Random& random) {
  ConstraintProblem part{problem.rules, problem.goal, problem.weights, hardest_first(problem)};
  const Goal& goal = problem.goal;
  if (!goal.memory.empty() || !problem.weights.empty() || goal.most_moved < weight_ceiling) {
    return solve_in_order(part, node_of, steps, random);
  }
  // Without a shared budget, sets that no apart group connects can be solved independently.
  for (std::vector<Vertex>& set : rival_sets(problem.rules, part.vertices)) {
    part.vertices = std::move(set);
    Outcome outcome = solve_in_order(part, node_of, steps, random);
    if (outcome.verdict != Verdict::solved) {
      return outcome;
    }
  }
  return {};
}

}  // namespace kinplace::detail
