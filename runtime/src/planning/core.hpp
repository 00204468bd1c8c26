#pragma once

#include <vector>

#include "planning/first_level.hpp"

namespace kinplace::detail {

/// Collective. Gathers the coarsest level, plans it under `options` with the serial planner, and
/// returns the nodes of the own vertices. A few ranks each try a seed, and the best plan wins. If
/// the level has more than `most_pins`, only its strongest families are gathered.
[[nodiscard]] std::vector<NodeId> plan_core(const PlanningTask& task, PlanOptions options,
                                            const Level& level, const KindExamples& examples,
                                            Index most_pins);

}  // namespace kinplace::detail
