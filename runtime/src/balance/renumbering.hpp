// Gives the parts of a new plan to the ranks that hold most of them already. That is an assignment
// problem over the few ranks that each part overlaps, and Bertsekas's auction solves it to within a
// thousandth of the entities. Only ranks that are alike trade parts.
#pragma once

#include <vector>

#include "balance/problem.hpp"

namespace kinplace::detail {

/// Collective. Renumbers `ranks`, which has the new rank of each own entity. The entities that stay
/// get this rank.
void renumber_parts(const Communicator& comm, const RebalancingProblem& problem,
                    std::vector<int>& ranks);

}  // namespace kinplace::detail
