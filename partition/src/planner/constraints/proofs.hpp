#pragma once

#include <kinplace/partition/replan.hpp>

#include "planner/constraints/conflict_reporter.hpp"

namespace kinplace::detail {

// Conflicts that counting proves, in near-linear time. Each function throws for the first it finds.

/// Within one entity, or among those of one vertex. `rules` are by entity.
void require_compatible(const Rules& rules, const MachineData& machine,
                        const ConflictReporter& reporter);

/// Too many vertices for the hosts or the memory that are open to them.
void require_space(const Rules& rules, const Goal& goal, const ConflictReporter& reporter);

/// Returns the most weight that may leave its previous node, once that of lost nodes has moved.
/// Throws if that is less than domains alone move. `rules` are by vertex.
[[nodiscard]] Weight require_moves_allowed(const Rules& rules, const OldPlan& old, double max_moved,
                                           const ConflictReporter& reporter);

}  // namespace kinplace::detail
