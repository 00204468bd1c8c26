#pragma once

#include "planner/on_nodes.hpp"

namespace kinplace::detail {

/// As place_on_hosts, for vertices with previous nodes. All stay there if that meets the goal, or
/// if moves would come little closer to it. Where nodes are new, it tries to move less than one and
/// a half times what they can take.
[[nodiscard]] Assignment place_near_old_plan(const Families& families, const Goal& goal,
                                             const Search& search);

}  // namespace kinplace::detail
