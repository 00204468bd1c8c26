// Contracts the tree-like fringe of a hypergraph. From the leaves inwards, the vertices that hang
// from the rest by one net are gathered into clusters. Such a cluster can leave its node at the
// price of that net, as each of its vertices could. It takes linear time.
#pragma once

#include <span>

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// Returns the clusters, and joins no vertices beyond the weight `heaviest`. Whole components are
/// gathered too. Unless `regions` is empty, every cluster stays within one region, numbered from 0.
[[nodiscard]] Labels peel(const Hypergraph& graph, std::span<const std::int32_t> regions,
                          Weight heaviest);

}  // namespace kinplace::detail
