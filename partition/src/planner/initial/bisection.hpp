// Bisects a small hypergraph, by a multilevel run of its own. On the coarsest level a portfolio of
// greedy growth and METIS makes several starts, and two-way FM refines the best on the way back.
#pragma once

#include <optional>

#include "planner/core/goal.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

struct BisectionEffort {
  /// The bisection is the best of this many multilevel runs.
  int runs = 1;
  /// Each run coarsens to this many vertices.
  Vertex coarsest = 60;
  /// Each run grows this many starts on its coarsest level.
  int growths = 4;
  bool asks_metis = true;
};

/// `sides` is a goal with two nodes. The result may miss it where vertices are heavy.
[[nodiscard]] Assignment bisect(const Hypergraph& graph, const Goal& sides,
                                const BisectionEffort& effort, const Random& random);

/// Returns METIS's bisection of a graph that stands in for the hypergraph, with an edge for a net
/// of two pins and a star for a larger one. It is empty where METIS cannot take the input.
[[nodiscard]] std::optional<Assignment> bisect_with_metis(const Hypergraph& graph,
                                                          const Goal& sides, Random& random);

}  // namespace kinplace::detail
