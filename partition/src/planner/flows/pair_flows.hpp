#pragma once

#include <vector>

#include "planner/core/random.hpp"
#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Replaces the cut between two nodes by a minimum cut within their limits, for one pair after
/// another (Gottesbüren, Heuer and Sanders). Returns the vertices that moved.
std::vector<Vertex> improve_by_flows(Gains& gains, Random& random);

}  // namespace kinplace::detail
