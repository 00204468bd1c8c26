// Makes each node's share of a component connected. All its pieces but the heaviest first join a
// neighbouring node. The loads are then mended by diffusion: vertices move from node to node along
// shortest paths to those with room, and each takes along whatever it would cut off. Last come the
// moves of that kind which lower the cost. A bounded search finds what a move cuts off, so each
// round takes near-linear time.
#pragma once

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// The hypergraph is in the general layout. No rule is broken, so pieces that rules hold on their
/// nodes may remain. The result may miss the limits and the least loads.
void connect_nodes(Gains& gains);

}  // namespace kinplace::detail
