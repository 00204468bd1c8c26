#pragma once

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Brings nodes up to their least loads, with the vertices that lose least for their weight. It
/// takes only what other nodes can spare, and breaks no limit and no rule.
void fill_light_nodes(Gains& gains);

/// Gives each node that must be occupied the vertex that is cheapest to take from another.
void occupy_missing_nodes(Gains& gains);

}  // namespace kinplace::detail
