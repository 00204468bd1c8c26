#pragma once

#include <vector>

#include "planning/first_level.hpp"

namespace kinplace::detail {

/// Collective. Gathers the coarsest level on rank 0, plans it there under `options` with the serial
/// planner, and returns the nodes of the own vertices. If the level has more than `most_pins`, only
/// its strongest families are gathered.
[[nodiscard]] std::vector<NodeId> plan_core(const PlanningTask& task, const PlanOptions& options,
                                            const Level& level, const KindExamples& examples,
                                            Index most_pins);

}  // namespace kinplace::detail
