#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "mpi/exchange_pattern.hpp"
#include "runtime/lists.hpp"

namespace kinplace::detail {

/// What one rank knows of the hierarchy: its entities, the families that they are children in, and
/// their neighbours. Families with no parent have no result, and are left out.
struct Share {
  std::vector<EntityId> entities;

  // The next three have an element for each family.
  std::vector<EntityId> family_parents;  ///< The parents' ids, in ascending order.
  std::vector<Place> parent_places;
  Lists<std::int32_t> children;  ///< The children here, as positions in `entities`.

  /// The neighbours of each entity, as positions in `entities` followed by `ghosts`.
  Lists<std::int32_t> neighbours;
  std::vector<EntityId> ghosts;
  std::vector<Place> ghost_places;  ///< Each ghost's rank and row, in ascending order.

  [[nodiscard]] Index entity_count() const { return std::ssize(entities); }
  [[nodiscard]] Index row_count() const { return entity_count() + std::ssize(ghosts); }
  [[nodiscard]] Segments families() const { return {children.offsets, children.items}; }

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

}  // namespace kinplace::detail
