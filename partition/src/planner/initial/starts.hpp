// The ways to make a first assignment of the coarsest level.
#pragma once

#include <optional>

#include "planner/core/goal.hpp"
#include "planner/core/random.hpp"
#include "planner/initial/two_way_fm.hpp"

namespace kinplace::detail {

/// METIS's bisection of a graph that stands in for the hypergraph: an edge for a net of two pins,
/// and a star for a larger one. It may miss the limits. Empty where METIS cannot take the input.
[[nodiscard]] std::optional<Assignment> bisect_with_metis(const Hypergraph& graph,
                                                          const SideLimits& limits, Random& random);

struct BisectionPlan {
  /// Each bisection is the best of this many multilevel runs.
  int tries = 1;
  /// Where there are more nodes than the weight needs, enough are used to leave this share free.
  double headroom = 0.03;
};

/// Halves the nodes and the hypergraph until each part has one node. The result may miss the goal
/// where vertices are heavy.
[[nodiscard]] Assignment bisect_recursively(const Hypergraph& graph, const Goal& goal,
                                            const BisectionPlan& plan, const Random& random);

// Both are for a hypergraph with rules. Their results may break some, and miss the limits.

/// Puts vertices on their previous nodes or on their pins, and every other one with the nearest of
/// those. A component that has none goes whole to a roomy node.
[[nodiscard]] Assignment grow_from_rules(const Hypergraph& graph, const Goal& goal);

/// Exchanges the contents of nodes with equal limits, so that many vertices of an assignment that
/// was made without the rules come to be on their previous nodes or in their domains.
[[nodiscard]] Assignment match_to_rules(const Hypergraph& graph, const Goal& goal,
                                        const Assignment& node_of);

}  // namespace kinplace::detail
