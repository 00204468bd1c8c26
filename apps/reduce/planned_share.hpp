#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "common/library.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// This rank's share of a reduction. The `hierarchy` and `plan` pointers are null except on rank 0.
struct PlannedShare {
  /// Collective. Distributes `distributed`, which is `given`, perhaps with more entities appended.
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
  /// The numbers of entities and of parents in `hierarchy`, which every rank knows.
  Index entity_count;
  Index parent_count;
};

}  // namespace kinplace::app
