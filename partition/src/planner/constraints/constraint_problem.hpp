// Searches for nodes that satisfy the hard constraints, whatever the cost. A short backtracking
// search stays near the given assignment. If it is inconclusive, min-conflicts local search (Minton
// and others) follows, and then backtracking by best fit. Only backtracking can prove that there is
// no solution. A budget of steps bounds the time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/core/random.hpp"
#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

/// The problem of finding nodes for some vertices so that no rule breaks. It ignores the cost and
/// all other vertices.
struct ConstraintProblem {
  const Rules& rules;
  /// Memory counts only if the goal has memory limits.
  const Goal& goal;
  /// The weight of each vertex. It is empty if the load limits do not count.
  std::span<const Weight> weights;
  std::vector<Vertex> vertices;

  [[nodiscard]] Weight weight(Vertex vertex) const { return weights.empty() ? 0 : weights[vertex]; }
  [[nodiscard]] Weight memory(Vertex vertex) const {
    return goal.memory.empty() ? 0 : rules.memory(vertex);
  }
  [[nodiscard]] Budget loads() const {
    return Budget(weights.empty() ? std::vector<Weight>{} : goal.limits);
  }
};

enum class Verdict { solved, impossible, unknown };

enum class Fit {
  near,   ///< A vertex tries its current node first, and then the roomiest.
  tight,  ///< A vertex tries the fullest node first.
};

/// Tries every placement, vertex by vertex in their order, for as long as it has steps. Changes
/// `node_of` only if it finds one.
[[nodiscard]] Verdict backtrack(const ConstraintProblem& problem, Fit fit, Assignment& node_of,
                                std::int64_t steps);

/// Moves and swaps vertices that break a rule (after Minton and others' min-conflicts). Returns
/// those that still do at the end; `node_of` changes only if there are none.
[[nodiscard]] std::vector<Vertex> lower_conflicts(const ConstraintProblem& problem,
                                                  Assignment& node_of, std::int64_t steps,
                                                  Random& random);

struct Outcome {
  Verdict verdict = Verdict::solved;
  /// Vertices that cannot all be placed, or for which the search found no place.
  std::vector<Vertex> culprits{};
};

/// Runs backtracking and min-conflicts, starting from `node_of`. It takes linear time plus about
/// `steps` steps.
[[nodiscard]] Outcome solve(const ConstraintProblem& problem, Assignment& node_of,
                            std::int64_t steps, Random& random);

}  // namespace kinplace::detail
