#pragma once

#include "planner/core/random.hpp"
#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Replaces the cut between two nodes by a minimum cut within their limits (Gottesbüren, Heuer and
/// Sanders, "Parallel Flow-Based Hypergraph Partitioning"). Pairs that share no node are solved in
/// parallel. Vertices with rules stay where they are. The hypergraph is in the general layout.
/// Returns the vertices that moved.
Bitmap improve_by_flows(Gains& gains, Random& random);

}  // namespace kinplace::detail
