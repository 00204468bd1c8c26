#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "common/library.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// This rank's share of a reduction, with the hierarchy and the plan that only rank 0 knows. On the
/// other ranks those pointers are null.
struct PlannedShare {
  /// Collective. `distributed` is `given`, or `given` with further entities after its own.
  PlannedShare(const Communicator& ranks, const Hierarchy* given, const Hierarchy* distributed,
               const Plan* placement);

  /// Collective. Returns the position of each of Distribution::parents() among all parents.
  [[nodiscard]] std::vector<std::int64_t> parent_positions() const;
  /// Collective. Returns the position of each of Distribution::families() among all parents.
  [[nodiscard]] std::vector<std::int64_t> family_positions() const;

  const Communicator& comm;
  const Hierarchy* hierarchy;
  const Plan* plan;
  Distribution distribution;
  /// These count the entities and the parents of `hierarchy`, and are known on every rank.
  Index entity_count;
  Index parent_count;
};

}  // namespace kinplace::app
