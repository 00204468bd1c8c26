// Removes overload where vertices are too heavy for any node's room, by swapping them for lighter
// ones. For each overloaded node it samples swaps with other nodes, and makes the one that loses
// least for the overload that it removes. A work budget keeps the time near-linear.
#pragma once

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Lowers the overload by swaps that break no rule. Some overload may remain.
void swap_overload_away(Gains& gains);

}  // namespace kinplace::detail
