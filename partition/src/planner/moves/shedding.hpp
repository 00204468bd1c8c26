#pragma once

#include <limits>
#include <vector>

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// What vertices leave their nodes for. No move leaves a domain, joins a vertex that it must be
/// apart from, or passes the cap on moved weight.
enum class Excess {
  load,    ///< To nodes with room and memory.
  memory,  ///< To nodes with memory, whatever their load.
  /// Load or memory, for less of the other, so that nodes which are full of one each can trade.
  either,
  misplaced,  ///< Whatever the load and memory.
};

/// On a coarse level, the moves that a finer one would make at less cost are left to it.
struct Deferral {
  /// The weight of the level's usual vertex, or 0 for no stopping rule.
  Weight grain = 0;
  /// The weight of the usual net.
  double cut = 0;
  /// How many of those a move may cut.
  double most_cuts = std::numeric_limits<double>::infinity();
};

/// Moves vertices until the excess is gone or no move helps, those that lose least for their help
/// first. Returns the vertices that moved.
std::vector<Vertex> shed(Gains& gains, Excess excess, const Deferral& deferral = {});

}  // namespace kinplace::detail
