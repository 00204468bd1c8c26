#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "distribution/id_table.hpp"
#include "mpi/exchange_pattern.hpp"
#include "runtime/lists.hpp"

namespace kinplace::detail {

/// What one rank knows of the hierarchy: its entities, the families that they are children in, and
/// their neighbours. Families with no parent have no result, and are left out.
struct Share {
  std::vector<EntityId> entities;
  /// Finds ids in `entities`. A change that keeps the entities shares it with the new state.
  std::shared_ptr<const IdIndex> index;

  // The next three have an element for each family.
  std::vector<EntityId> family_parents;  ///< The parents' ids, in ascending order.
  std::vector<Place> parent_places;
  Lists<std::int32_t> children;  ///< The children here, as positions in `entities`.

  /// The neighbours of each entity, as positions in `entities` followed by `ghosts`.
  Lists<std::int32_t> neighbours;
  std::vector<EntityId> ghosts;
  std::vector<Place> ghost_places;  ///< Each ghost's rank and row, in ascending order.
  IdIndex ghost_index;
  /// The ids that this rank has asked to have a row for, whether or not they are neighbours.
  std::vector<EntityId> requested;

  [[nodiscard]] Index entity_count() const { return std::ssize(entities); }
  [[nodiscard]] Index row_count() const { return entity_count() + std::ssize(ghosts); }
  [[nodiscard]] Segments families() const { return {children.offsets, children.items}; }
  /// Returns the id of the entity or ghost in a row.
  [[nodiscard]] EntityId id_of(Index row) const {
    return row < entity_count() ? entities[row] : ghosts[row - entity_count()];
  }
  /// Returns the row of an entity or ghost, or -1 if it is neither.
  [[nodiscard]] std::int32_t row_of(EntityId id) const;

  /// Returns, for each entity, the families that it is a child in, in ascending order.
  [[nodiscard]] Lists<std::int32_t> families_by_child() const;
  /// Returns, for each entity, the rank and row of its parent with the lowest id.
  [[nodiscard]] std::vector<Place> first_parents() const;
};

/// Collective. Splits rank 0's hierarchy by its plan, and sends each rank its share. Entities are
/// ordered by family, so that a reduction reads its rows in order: gathering them from all over
/// memory would take longer than the arithmetic.
[[nodiscard]] Share scatter_shares(const Communicator& comm, const Hierarchy* hierarchy,
                                   const Plan* plan);

/// Collective. Sends each rank the links from its entities along the edges of rank 0's hierarchy,
/// which are its families of two with no parent. An entity's links ascend, and none repeats.
[[nodiscard]] std::vector<Link> scatter_edges(const Communicator& comm, const Hierarchy* hierarchy,
                                              const Plan* plan);

}  // namespace kinplace::detail
