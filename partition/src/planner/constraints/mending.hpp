#pragma once

#include <cstdint>

#include "planner/constraints/constraint_problem.hpp"
#include "planner/moves/shedding.hpp"

namespace kinplace::detail {

/// Sheds what breaks a rule, and then overload. Without patience, memory comes before the limits.
void shed_under_rules(Gains& gains, const Patience& patience);

/// Meets the rules and then the limits, by search where shedding is not enough. It may fail at
/// either, and never makes them worse.
void mend(Gains& gains, Random& random);

/// Takes the nodes of the puzzle's vertices from its solution. If too much weight has moved then,
/// the others go home.
void adopt_solution(Gains& gains, const Puzzle& puzzle, const Assignment& solution);

}  // namespace kinplace::detail
