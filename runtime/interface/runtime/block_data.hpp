#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <kinplace/runtime/distributed_hierarchy.hpp>

#include "partition/constraint_data.hpp"
#include "partition/hierarchy_block.hpp"
#include "runtime/communicator.hpp"
#include "runtime/lists.hpp"

namespace kinplace::detail {

using SharedCommunicator = std::shared_ptr<const Communicator>;

/// Collective. Returns a duplicate of `comm` that several objects may own.
[[nodiscard]] SharedCommunicator share_duplicate(MPI_Comm comm);

/// One rank's part of a DistributedHierarchy. Parents and members are global entity numbers.
struct BlockData {
  BlockData(SharedCommunicator shared, std::vector<EntityId> block_firsts, Hierarchy entities)
      : shared_comm(std::move(shared)),
        comm(*shared_comm),
        firsts(std::move(block_firsts)),
        block(std::move(entities)) {}

  [[nodiscard]] EntityId first() const { return firsts[comm.rank()]; }
  [[nodiscard]] int owner(EntityId entity) const { return block_of(firsts, entity); }

  SharedCommunicator shared_comm;
  const Communicator& comm;
  /// The first entity of each rank, followed by the number of all. A block may be empty.
  std::vector<EntityId> firsts;
  /// The weights are scaled by the same power of ten on all ranks. Each rank numbers the labels of
  /// its constraints in its own way.
  Hierarchy block;

  /// The distinct parents of each own entity, in ascending order.
  Lists<EntityId> parents;
  /// The quantity on each of those links. It is empty on all ranks if none were read.
  std::vector<double> quantities;
  /// The scaled weight of the family of each own entity's children. It is empty on all ranks if
  /// every such weight is 1.
  std::vector<Weight> parent_weights;
  /// The families with no parent, each with its members in ascending order. Each is on one rank,
  /// which holds one of its members.
  Lists<EntityId> nets;
  std::vector<Weight> net_weights;
  /// The position of each net among all nets. It is empty if they are edges in the order of their
  /// ends, or if rank 0 has `whole`.
  std::vector<FamilyIndex> net_numbers;
  int family_weight_places = 0;

  /// These two count over all ranks.
  EntityId family_count = 0;
  EntityId link_count = 0;
  /// Whether rank 0 has `whole`, because it read the file alone.
  bool is_gathered = false;
  std::optional<Hierarchy> whole;
};

}  // namespace kinplace::detail
