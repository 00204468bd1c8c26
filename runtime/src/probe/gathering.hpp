#pragma once

#include <vector>

#include <kinplace/commands/probe.hpp>

#include "mpi/communicator.hpp"

namespace kinplace::detail {

/// Collective. Rank 0 gets those of all ranks, in their order.
[[nodiscard]] std::vector<ProbedRank> gather_ranks(const Communicator& comm, const ProbedRank& own);

}  // namespace kinplace::detail
