// Cuts a hierarchy that rank 0 holds into blocks, and joins blocks into a hierarchy again.
#pragma once

#include "runtime/block_data.hpp"

namespace kinplace::detail {

/// Collective. Sends each rank its block of rank 0's hierarchy. A single rank's block is the
/// hierarchy itself, and its parents and nets are left to list_families.
[[nodiscard]] BlockData scatter_blocks(const SharedCommunicator& comm, const Hierarchy* whole);

/// Collective. Returns the hierarchy of all ranks' blocks on rank 0.
[[nodiscard]] std::optional<Hierarchy> gather_blocks(const BlockData& data);

/// Fills in the parents and nets of a block that is the whole hierarchy.
void list_families(BlockData& data);

/// Collective. Returns this rank's block of the nodes that rank 0 has for all entities.
[[nodiscard]] std::vector<NodeId> scatter_nodes(const DistributedHierarchy& hierarchy,
                                                std::vector<NodeId> all);

/// Collective. Returns the nodes of all blocks on rank 0. Throws InputError unless each rank has a
/// node for each of its entities.
[[nodiscard]] Plan gather_plan(const DistributedHierarchy& hierarchy, const Plan& plan);

}  // namespace kinplace::detail
