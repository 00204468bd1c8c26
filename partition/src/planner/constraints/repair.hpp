#pragma once

#include "planner/constraints/constraint_problem.hpp"
#include "planner/moves/shedding.hpp"

namespace kinplace::detail {

/// Sheds what breaks a rule, and then overload. Without a stopping rule, memory comes before the
/// limits.
void shed_under_rules(Gains& gains, const StoppingRule& stopping);

/// Meets the rules and then the limits, by search where shedding is not enough. It may fail at
/// either, and never makes them worse.
void repair_under_rules(Gains& gains, Random& random);

/// Takes the nodes of the constraint problem's vertices from its solution. If too much weight has
/// moved then, the others return to their previous nodes.
void adopt_solution(Gains& gains, const ConstraintProblem& problem, const Assignment& solution);

}  // namespace kinplace::detail
