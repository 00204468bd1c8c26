#pragma once

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Where vertices of overloaded nodes are too heavy for any room, exchanges them for lighter ones,
/// those that lose least for their help first. It breaks no rule, and takes near-linear time.
void swap_overload_away(Gains& gains);

}  // namespace kinplace::detail
