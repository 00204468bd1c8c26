// Finds a cycle among links that are spread over the ranks, and the same one as find_cycle.
//
// If the links all point one way in the numbering, there is none. Otherwise each entity that has
// children follows one of its parents, and pointer jumping gives its depth, or shows that its path
// never ends. Most entities jump only to the next one of a random sample, which is treated in the
// same way, so this takes linear work and O(log n log log n) rounds of messages at any depth. For a
// forest that is the answer. With several parents, entities switch to their deepest parent and the
// depths are found again, until none can switch: this is Howard's policy iteration for longest
// paths. A switch deepens a whole subtree at once, so a few passes usually suffice. All calls are
// collective.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "partition/hierarchy_block.hpp"

namespace kinplace::detail {

/// Returns how often each entity of this rank's block is among all ranks' `parents`. Negative ones
/// are skipped. A huge family's links are counted where they are, and only the counts travel.
template <class Entity>
[[nodiscard]] std::vector<std::int32_t> count_children(const EntityBlocks& blocks,
                                                       const std::vector<Entity>& parents);

struct BlockCycle {
  /// The cycle's lowest entity, and its parent on the cycle.
  EntityIndex child = 0;
  EntityIndex parent = 0;
  std::string description;
};

/// Returns a cycle, on every rank, if `block.parents` have one.
[[nodiscard]] std::optional<BlockCycle> find_cycle(const EntityBlocks& blocks,
                                                   const HierarchyBlock& block,
                                                   std::span<const std::int32_t> child_counts);

}  // namespace kinplace::detail
