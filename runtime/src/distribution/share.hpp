#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "distribution/lists.hpp"
#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// What one rank knows of the hierarchy: its entities, the families that they are children in, and
/// their neighbours. Families with no parent have no result, and are left out.
struct Share {
  std::vector<EntityId> entities;

  // By family.
  std::vector<EntityId> family_parents;  ///< Ascending.
  std::vector<Place> parent_places;
  Lists<std::int32_t> children;  ///< Positions in `entities`.

  /// By entity: positions in `entities`, or beyond its end in `ghosts`.
  Lists<std::int32_t> neighbours;
  std::vector<EntityId> ghosts;
  std::vector<Place> ghost_places;  ///< Ascending.

  [[nodiscard]] Index entity_count() const { return std::ssize(entities); }
  [[nodiscard]] Index row_count() const { return entity_count() + std::ssize(ghosts); }
  [[nodiscard]] Segments families() const { return {children.offsets, children.items}; }

  /// By entity: the families that it is a child in, ascending.
  [[nodiscard]] Lists<std::int32_t> families_by_child() const;
  /// By entity: the place of its parent with the lowest id.
  [[nodiscard]] std::vector<Place> first_parents() const;
};

/// Collective. Cuts rank 0's hierarchy by its plan, and hands each rank its share. Its entities go
/// by family, so that a reduction reads its rows in order: gathering them from all over memory
/// would take longer than the arithmetic.
[[nodiscard]] Share scatter_shares(const Communicator& comm, const Hierarchy* hierarchy,
                                   const Plan* plan);

}  // namespace kinplace::detail
