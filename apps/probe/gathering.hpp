#pragma once

#include <vector>

#include "common/library.hpp"
#include "probe/results.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Collective. Rank 0 gets those of all ranks, in their order.
[[nodiscard]] std::vector<ProbedRank> gather_ranks(const Communicator& comm, const ProbedRank& own);

}  // namespace kinplace::app
