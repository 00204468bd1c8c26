// Moves rows from the ranks that hold them in blocks, in the order of a file, to the ranks that
// work on them. Each rank reads its block in consecutive pieces, and all ranks exchange one piece
// in each round, so the only copy of a row that lasts is the one at its destination.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <kinplace/runtime/distributed_hierarchy.hpp>

#include "mpi/exchange_pattern.hpp"
#include "runtime/block_data.hpp"

namespace kinplace::detail {

struct BlockRows {
  /// The first row of each rank's block, followed by the number of all rows.
  std::vector<EntityId> firsts;
  Index row_bytes = 0;
  /// Fills `into` with consecutive rows of this rank's block, from the row `first` of all.
  std::function<void(EntityId first, std::span<std::byte> into)> read;
  /// The least size of a piece. The default stays in the cache until it has been used.
  Index piece_bytes = 1 << 18;
};

/// Collective. Calls store(i, row) with the row wanted[i], for each i whose row exists.
void fetch_rows(const Communicator& comm, const BlockRows& blocks, std::span<const EntityId> wanted,
                const std::function<void(Index at, const std::byte* row)>& store);

/// Returns the first entity of each rank's block, followed by the number of all entities.
[[nodiscard]] std::vector<EntityId> block_firsts(const DistributedHierarchy& hierarchy);

/// Collective. Returns the rank and row that `distribution` has for each entity of the own block.
[[nodiscard]] std::vector<Place> places_of_block(const DistributedHierarchy& hierarchy,
                                                 const Distribution& distribution);

/// Collective. Returns the items of the wanted entities, from an array whose blocks the ranks hold
/// in `own`. A negative entity gets `none`.
template <class T, class Entity>
[[nodiscard]] std::vector<T> ask_blocks(const Communicator& comm,
                                        const std::vector<EntityId>& firsts,
                                        std::span<const Entity> wanted, const std::vector<T>& own,
                                        T none) {
  const Router router(comm, std::ssize(wanted), [&](Index at) {
    return wanted[at] < 0 || wanted[at] >= firsts.back() ? -1 : block_of(firsts, wanted[at]);
  });
  return router.ask(
      std::ssize(wanted), none, [&](Index at) { return wanted[at]; },
      [&](Entity entity) { return own[entity - firsts[comm.rank()]]; });
}

/// Collective. Numbers the parents in the order of the entities, as results and matrices list them.
class ParentNumbers {
 public:
  ParentNumbers(const DistributedHierarchy& hierarchy, const Distribution& distribution);

  [[nodiscard]] Index count() const { return count_; }
  /// Returns the number of an entity of this rank's block, or -1 if it is no parent.
  [[nodiscard]] Index of_own(EntityIndex entity) const { return numbers_[entity]; }
  /// Collective. Returns the numbers of parents from any blocks.
  [[nodiscard]] std::vector<EntityId> of(std::span<const EntityId> parents) const {
    return ask_blocks(comm_, firsts_, parents, numbers_, EntityId{-1});
  }

 private:
  const Communicator& comm_;
  std::vector<EntityId> firsts_;
  std::vector<EntityId> numbers_;
  Index count_ = 0;
};

}  // namespace kinplace::detail
