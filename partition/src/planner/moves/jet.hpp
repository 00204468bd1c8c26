// Jet refinement (Gilbert, Madduri, Boman and Rajamanickam, "Jet: Multilevel Graph Partitioning on
// Graphics Processing Units"). In each iteration every boundary vertex proposes its best move, even
// one that loses a little or overloads a node. An "afterburner" then keeps the proposals that do
// not lose if all better ones are made too. They are made at once, and the loads are rebalanced.
//
// An iteration reads only the state before it, so it is parallel and deterministic. It takes time
// for the vertices whose gains have changed.
#pragma once

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

struct JetOptions {
  /// A move is proposed if it loses less than this share of the vertex's affinity to its node.
  double temperature = 0.5;
  /// A round ends after this many iterations that gain next to nothing.
  int patience = 4;
  /// Each further round starts from the best assignment so far, at a lower temperature.
  int rounds = 1;
};

/// Leaves the best assignment that it has seen. Vertices with memory or apart groups stay where
/// they are, since their moves depend on each other.
void improve_by_jet(Gains& gains, const JetOptions& options);

}  // namespace kinplace::detail
