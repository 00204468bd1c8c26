#pragma once

#include "planner/core/random.hpp"
#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Meets the goal at little cost. Without rules, the limits hold afterwards whenever greedy packing
/// meets them.
void repair(Gains& gains, Random& random);

/// Makes the moves that lower the cost, or that even out the loads at no cost.
void even_out(Gains& gains);

}  // namespace kinplace::detail
