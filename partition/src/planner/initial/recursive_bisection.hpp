#pragma once

#include "planner/core/goal.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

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

}  // namespace kinplace::detail
