// Proves by counting that hard constraints conflict, before any search. It compares the hosts,
// memory and migration that vertices need with what is available to them, in near-linear time. Each
// function throws ConflictError for the first conflict that it finds.
#pragma once

#include <kinplace/partition/replan.hpp>

#include "planner/constraints/conflict_reporter.hpp"

namespace kinplace::detail {

/// Throws if the constraints of one entity, or of entities that must be together, contradict each
/// other. `rules` are indexed by entity.
void require_compatible(const Rules& rules, const MachineData& machine,
                        const ConflictReporter& reporter);

/// Throws if some vertices need more hosts or memory than their domains offer.
void require_space(const Rules& rules, const Goal& goal, const ConflictReporter& reporter);

/// Returns the most weight that may leave its previous node, once that of lost nodes has moved.
/// Throws if lost nodes and domains alone exceed the cap. `rules` are indexed by vertex.
[[nodiscard]] Weight require_moves_allowed(const Rules& rules, const OldPlan& old, double max_moved,
                                           const ConflictReporter& reporter);

}  // namespace kinplace::detail
