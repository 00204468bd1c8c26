#pragma once

#include <kinplace/partition/score.hpp>

namespace kinplace::detail {

/// Sets the members of `score` that concern loads: `loads`, `max_load`, `limit`, `min_load`,
/// `balanced` and `imbalance_cause`. The plan must be valid.
void score_loads(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options, Score& score);

}  // namespace kinplace::detail
