// Scores a plan across ranks, exactly and from the blocks themselves. It shares no code with the
// search, so it also verifies the hard constraints of the plans that the search returns.
#pragma once

#include <string>

#include "partition/planner_steps.hpp"
#include "runtime/block_data.hpp"

namespace kinplace::detail {

/// Collective. Returns the score of a valid plan. It ignores `options.connected`.
[[nodiscard]] Score score_across_ranks(const BlockData& blocks, const Machine& machine,
                                       const Plan& plan, const PlanOptions& options);

/// Collective. Returns the traffic of a valid plan, in scaled weights.
[[nodiscard]] Weight traffic_of(const BlockData& blocks, const Plan& plan, NodeId nodes);

/// Collective. Returns on all ranks a sentence that names a broken hard constraint, or "".
[[nodiscard]] std::string find_broken_constraint(const BlockData& blocks, const Machine& machine,
                                                 const Plan& plan);

}  // namespace kinplace::detail
