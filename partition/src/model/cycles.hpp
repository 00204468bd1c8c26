#pragma once

#include <functional>
#include <string>
#include <vector>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// Returns the entities of one cycle, lowest index first, or none if there is no cycle. Each is
/// followed by a parent of it, and the first is a parent of the last. Takes linear time.
[[nodiscard]] std::vector<EntityIndex> find_cycle(const HierarchyData& data);

/// Describes a cycle in a sentence for the user, shortened if it is long. `name_at` gives the name
/// of the entity at a place in it.
[[nodiscard]] std::string describe_cycle(std::int64_t length,
                                         const std::function<std::string(std::int64_t)>& name_at);

}  // namespace kinplace::detail
