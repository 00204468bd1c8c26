#pragma once

#include "planner/constraints/conflict_reporter.hpp"

namespace kinplace::detail {

/// The last resort for an assignment that breaks rules: a long search for one that does not, with
/// the cost lowered afterwards. Throws ConflictError if it finds none, and names as few vertices as
/// it can.
[[nodiscard]] Assignment enforce_rules(const Hypergraph& graph, const Goal& goal,
                                       Assignment node_of, std::int64_t steps,
                                       const ConflictReporter& reporter, Random& random);

}  // namespace kinplace::detail
