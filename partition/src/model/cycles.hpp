#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// One cycle, from its first entity, in which each entity is followed by a parent of it and the
/// first is a parent of the last. Empty if there is none. Takes linear time.
[[nodiscard]] std::vector<EntityIndex> find_cycle(const HierarchyData& data);

/// The cycle in a sentence for the user, shortened if it is long.
[[nodiscard]] std::string describe_cycle(const HierarchyData& data,
                                         std::span<const EntityIndex> cycle);

}  // namespace kinplace::detail
