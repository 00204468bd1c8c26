#pragma once

#include "planner/core/goal.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

/// Each includes those before it.
enum class Refinement {
  repair,       ///< Meet the goal.
  moves,        ///< Local search within the limits.
  overloading,  ///< Local search that overloads nodes and then sheds the excess.
  flows,        ///< Minimum cuts between pairs of nodes.
};

/// Meets the goal where it can, then lowers the cost. An assignment that meets the goal never gets
/// worse.
[[nodiscard]] Candidate refine(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                               Refinement refinement, Random& random);

/// Evens out the loads as far as that costs nothing.
[[nodiscard]] Assignment even_out(const Hypergraph& graph, const Goal& goal, Assignment node_of);

}  // namespace kinplace::detail
