#pragma once

#include <vector>

#include "planner/refinement/gains.hpp"

namespace kinplace::detail {

/// Moves vertices off overloaded nodes to nodes with room, those that lose least for their weight
/// first. Returns the vertices that moved.
std::vector<Vertex> shed_overload(Gains& gains);

/// Meets the goal at little cost. The limits hold afterwards whenever greedy packing meets them.
void repair(Gains& gains);

/// Makes the moves that lower the cost, or that even out the loads at no cost.
void even_out(Gains& gains);

}  // namespace kinplace::detail
