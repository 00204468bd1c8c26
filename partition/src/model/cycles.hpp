#pragma once

#include <span>
#include <string>
#include <vector>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// Returns the entities of one cycle, lowest index first, or none if there is no cycle. Each is
/// followed by a parent of it, and the first is a parent of the last. Takes linear time.
[[nodiscard]] std::vector<EntityIndex> find_cycle(const HierarchyData& data);

/// Describes the cycle in a sentence for the user, shortened if it is long.
[[nodiscard]] std::string describe_cycle(const HierarchyData& data,
                                         std::span<const EntityIndex> cycle);

}  // namespace kinplace::detail
