// Greedy repair of overload, excess memory and misplaced vertices. A priority queue holds each
// offending vertex's best move to a linked node, a roomy node or its previous node. The moves that
// lose least for the excess that they remove come first. A pass is serial and near-linear.
#pragma once

#include <limits>
#include <vector>

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// The kind of excess to remove. No move leaves a domain, joins a vertex that it must be apart
/// from, or passes the cap on moved weight.
enum class Excess {
  load,    ///< Overload moves to nodes that have room and memory.
  memory,  ///< Excess memory moves to nodes that have memory, whatever their load.
  /// A move may add overload or excess memory if it removes more of the other, so that nodes can
  /// trade.
  either,
  misplaced,  ///< Misplaced vertices move to allowed nodes, whatever their load and memory.
};

/// On a coarse level, the moves that a finer one would make at less cost are left to it.
struct Deferral {
  /// The weight of the level's typical vertex. With 0, no move is deferred.
  Weight grain = 0;
  /// The weight of a typical net.
  double cut = 0;
  /// A move is deferred if it costs more than this many typical nets.
  double most_cuts = std::numeric_limits<double>::infinity();
};

/// Moves vertices until the excess is gone or no move helps. Returns the vertices that moved.
std::vector<Vertex> shed(Gains& gains, Excess excess, const Deferral& deferral = {});

}  // namespace kinplace::detail
