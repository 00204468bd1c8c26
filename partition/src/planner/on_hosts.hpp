// Plans for machines whose nodes share hosts, where the cost between hosts comes first. It
// partitions among the hosts, and then within all hosts in parallel. It may also try looser host
// limits and a flat partition, and keeps the best of these three plans at most.
#pragma once

#include "planner/on_nodes.hpp"

namespace kinplace::detail {

/// Returns a node for every vertex. Unless there are several hosts, it just calls place_on_nodes.
[[nodiscard]] Assignment place_on_hosts(const Families& families, const Goal& goal,
                                        const Search& search);

}  // namespace kinplace::detail
