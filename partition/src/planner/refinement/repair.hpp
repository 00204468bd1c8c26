// Brings an assignment to its goal at little cost, by ever stronger means: parallel rebalancing,
// greedy shedding, swaps, and at last placing the hard vertices anew. Each is tried only if those
// before it have left something to do.
#pragma once

#include "planner/constraints/constraint_problem.hpp"
#include "planner/moves/shedding.hpp"

namespace kinplace::detail {

/// Meets the rules, then the limits, and then the least loads. It may fail at any, and never makes
/// them worse. With one weight and no rules, the limits hold whenever greedy packing meets them.
void repair(Gains& gains, Random& random);

/// Sheds what breaks a rule, and then overload. Without a deferral, memory comes before the limits.
void shed_all(Gains& gains, const Deferral& deferral = {});

/// Where the limits are out of reach, lowers the loads that are furthest beyond them first.
[[nodiscard]] Assignment spread_overload(const Hypergraph& graph, Goal goal, Assignment node_of);

/// Takes the nodes of the constraint problem's vertices from its solution. If too much weight has
/// moved then, the others return to their previous nodes.
void adopt_solution(Gains& gains, const ConstraintProblem& problem, const Assignment& solution);

}  // namespace kinplace::detail
