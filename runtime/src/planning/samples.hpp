#pragma once

#include <span>

#include "runtime/block_data.hpp"

namespace kinplace::detail {

/// Collective. Returns a hierarchy, with no families, of the entities that the ranks name
/// in their blocks. They keep their order, names, scaled weights and constraints, but for memory.
[[nodiscard]] Hierarchy gather_sample(const BlockData& blocks,
                                      std::span<const EntityIndex> entities);

}  // namespace kinplace::detail
