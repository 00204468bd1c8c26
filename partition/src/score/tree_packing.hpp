// Bounds the cost of a connected component by packing trees into it.
//
// Take a tree of nets whose entities weigh W, more than the greatest limit L. In any plan, a weight
// of W - L or more is away from the root's node. Each further node that a net spans takes away at
// most L, and at most the weight B that the tree reaches through that net. So the sum over the nets
// of min(B, L, W - L) / (W - L) * (nodes spanned - 1) is at least 1. Multiply such inequalities by
// any amounts and add them: if no net's coefficient, its load, then exceeds its weight, every plan
// costs at least the sum of the amounts. This is the dual of the spreading-metric relaxation of
// Even, Naor, Rao and Schieber, extended to nets.
//
// The amounts come from multiplicative weights, as in Garg and Könemann's method for flows. A net's
// price is exponential in its load, and a shortest-path tree from a random root gets the amount
// that raises its price to 1. When new trees cost nearly 1 already, a round ends: all amounts
// shrink a little to make room for better trees, and prices get steeper. Every round gives a bound,
// and only the loads are stored. Trees grow in parallel, in batches of a fixed size, and are added
// in order, so the result does not depend on the threads. The work is linear in the size of the
// graph.
//
// Prices only steer the search. The bound itself is computed from sums of positive terms, with
// a margin that covers all their rounding.
#pragma once

#include <cstdint>

#include "score/net_graph.hpp"

namespace kinplace::detail {

/// How long to pack trees, in steps of the searches. A packing that has settled ends sooner.
struct PackingSteps {
  std::int64_t usual = 0;
  /// A packing goes on past `usual`, up to this many, while most nets are far from full.
  std::int64_t most = 0;
};

struct PackedBound {
  /// A lower bound on the cost of the graph's nets in every plan within the limits.
  Weight cost = 0;
  /// Whether the steps ran out while most nets were far from full.
  bool is_cut_short = false;
};

/// Packs trees into the graph of a loose component, in the caller's task arena. Some plan must
/// meet the limits.
[[nodiscard]] PackedBound pack_trees(const NetGraph& graph, PackingSteps steps);

}  // namespace kinplace::detail
