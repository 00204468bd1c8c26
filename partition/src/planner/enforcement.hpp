// The last resort for an assignment that breaks rules. A long constraint search, bounded in steps,
// adds one kind of rule after another, and refinement then lowers the cost. If the rules are proved
// to conflict, vertices are left out one by one to find a small set that still conflicts.
#pragma once

#include "planner/constraints/conflict_reporter.hpp"

namespace kinplace::detail {

/// Returns an assignment that keeps the rules. Throws ConflictError if the search finds none.
[[nodiscard]] Assignment enforce_rules(const Hypergraph& graph, const Goal& goal,
                                       Assignment node_of, std::int64_t steps,
                                       const ConflictReporter& reporter, Random& random);

}  // namespace kinplace::detail
