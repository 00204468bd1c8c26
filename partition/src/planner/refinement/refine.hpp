#pragma once

#include "planner/core/random.hpp"
#include "planner/moves/shedding.hpp"

namespace kinplace::detail {

/// Each includes those before it.
enum class Refinement {
  repair,       ///< Meet the goal.
  moves,        ///< Local search within the limits.
  overloading,  ///< Local search that overloads nodes and then sheds the excess.
  flows,        ///< Minimum cuts between pairs of nodes, for vertices without rules.
};

/// Meets the goal where it can, then lowers the cost. An assignment that meets the goal never gets
/// worse.
[[nodiscard]] Candidate refine(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                               Refinement refinement, Random& random);

/// The same for a coarse level with rules, where a part of the goal may be left to finer ones.
[[nodiscard]] Assignment refine_with_stopping_rule(const Hypergraph& graph, const Goal& goal,
                                                   Assignment node_of, const StoppingRule& stopping,
                                                   Refinement refinement, Random& random);

/// Where the limits are out of reach, lowers the loads that are furthest beyond them first.
[[nodiscard]] Assignment spread_overload(const Hypergraph& graph, Goal goal, Assignment node_of);

/// Evens out the loads as far as that costs nothing.
[[nodiscard]] Assignment even_out(const Hypergraph& graph, const Goal& goal, Assignment node_of);

}  // namespace kinplace::detail
