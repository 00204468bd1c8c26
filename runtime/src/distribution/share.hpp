#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "mpi/communicator.hpp"

namespace kinplace::detail {

/// What one rank knows of the hierarchy: its entities, and the families that they are children in.
/// Families with no parent have no result, and are left out.
struct Share {
  /// By family, so that a reduction reads its rows in order: gathering them from all over memory
  /// would take longer than the arithmetic.
  std::vector<EntityId> entities;

  std::vector<EntityId> family_parents;      ///< Ascending.
  std::vector<std::int64_t> family_numbers;  ///< Positions among all parents.
  std::vector<std::int32_t> family_owners;   ///< The rank of each parent.
  std::vector<Index> child_offsets;
  std::vector<std::int32_t> child_rows;  ///< Positions in `entities`.

  [[nodiscard]] Segments families() const { return {child_offsets, child_rows}; }
};

/// Collective. Cuts rank 0's hierarchy by its plan, and hands each rank its share.
[[nodiscard]] Share scatter_shares(const Communicator& comm, const Hierarchy* hierarchy,
                                   const Plan* plan);

}  // namespace kinplace::detail
