#pragma once

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// Evens out the loads as far as that costs nothing. It first moves and swaps whole connected
/// pieces, and then single vertices whose gain is not negative.
[[nodiscard]] Assignment even_out(const Hypergraph& graph, const Goal& goal, Assignment node_of);

}  // namespace kinplace::detail
