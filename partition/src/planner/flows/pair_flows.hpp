// Flow-based refinement (Gottesbüren, Heuer and Sanders, "Parallel Flow-Based Hypergraph
// Partitioning"). It replaces the cut between two nodes by a minimum cut within their limits. Pairs
// that share no node are solved in parallel, until a work budget linear in the pins is spent.
#pragma once

#include "planner/core/random.hpp"
#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Returns the vertices that it moved, even if it moved them back. Vertices that rules bind stay
/// where they are. The hypergraph must be in the general layout.
Bitmap improve_by_flows(Gains& gains, Random& random);

}  // namespace kinplace::detail
