#pragma once

#include <optional>

#include "planner/initial/two_way_fm.hpp"

namespace kinplace::detail {

/// METIS's bisection of a graph that stands in for the hypergraph: an edge for a net of two pins,
/// and a star for a larger one. It may miss the limits. Empty where METIS cannot take the input.
[[nodiscard]] std::optional<Assignment> bisect_with_metis(const Hypergraph& graph,
                                                          const SideLimits& limits, Random& random);

}  // namespace kinplace::detail
