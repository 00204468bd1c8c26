#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/core/random.hpp"
#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

/// To find nodes for some vertices that break no rule, at any cost and as if there were no others.
struct ConstraintProblem {
  const Rules& rules;
  /// Memory counts only if it has some.
  const Goal& goal;
  /// By vertex. Empty where the limits do not count.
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
  near,   ///< A vertex tries the node that it has, and then the roomiest.
  tight,  ///< It tries the fullest first.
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

/// Both searches, from the nodes that the vertices have. Takes about `steps` beyond linear time.
[[nodiscard]] Outcome solve(const ConstraintProblem& problem, Assignment& node_of,
                            std::int64_t steps, Random& random);

}  // namespace kinplace::detail
