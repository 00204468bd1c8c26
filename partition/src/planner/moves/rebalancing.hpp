// Removes overload in parallel rounds. Every overloaded node offers the vertices that lose least
// for their weight, each to its best neighbour with room, and the offers are granted in a fixed
// order. After Krause, Gottesbüren and Maas, "Deterministic Parallel High-Quality Hypergraph
// Partitioning".
#pragma once

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Takes vertices from `boundary`, and adds to it and to `touched` those whose gains change. No
/// move breaks a rule. Overload may remain where vertices are heavy.
void rebalance(Gains& gains, Bitmap& boundary, Bitmap& touched);

}  // namespace kinplace::detail
