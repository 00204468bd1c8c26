#pragma once

#include <optional>
#include <vector>

#include <kinplace/partition/constraints.hpp>
#include <kinplace/runtime/distribution.hpp>

#include "runtime/communicator.hpp"
#include "runtime/lists.hpp"

namespace kinplace::detail {

/// The hard constraints that a distribution has from its hierarchy and plan. They need not be on
/// their entities' ranks, and catch up with those at the next rebalance.
struct KeptConstraints {
  /// Collective. Keeps the constraints of `entities`, whose ids start at `first`. A rank that has
  /// none may pass null. If the plan names no machine, nothing says which ranks would do for an
  /// entity with a pin, a need or an `apart` group, so it is pinned to its rank in the plan.
  KeptConstraints(const Communicator& comm, const Hierarchy* entities, EntityId first,
                  const Plan* plan);
  KeptConstraints() = default;

  [[nodiscard]] Constraints of(Index entry) const;

  /// The plan's machine, on all ranks. It is kept only if there are constraints.
  std::optional<Machine> machine;
  std::vector<EntityId> ids;
  /// The packed constraints of each of `ids`.
  Lists<char> packed;
};

}  // namespace kinplace::detail
