#pragma once

#include "planner/on_nodes.hpp"

namespace kinplace::detail {

/// As place_on_nodes, but where nodes share hosts, the cost between hosts comes first.
[[nodiscard]] Assignment place_on_hosts(const Families& families, const Goal& goal,
                                        const Search& search);

}  // namespace kinplace::detail
