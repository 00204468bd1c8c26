// Connected components of a hypergraph, by a lock-free union-find. A root is always linked to a
// smaller one, so the result does not depend on the order of the threads.
#pragma once

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// Labels the components in the order of their first vertices.
[[nodiscard]] Labels connected_components(const Hypergraph& graph);

/// Labels the sets that nets connect within a node. Placing them anew, each whole, never raises the
/// cost.
[[nodiscard]] Labels connected_pieces(const Hypergraph& graph, const Assignment& node_of,
                                      NodeId nodes);

}  // namespace kinplace::detail
