// Finds the hosts that the ranks run on, and compares them with the planned ones.
#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "common/library.hpp"
#include "common/mpi/mpi_program.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Collective. Rank 0 gets the system's name for the host of each rank.
[[nodiscard]] std::vector<std::string> gather_host_names(const Communicator& comm);

/// Collective. Says on rank 0 which ranks are not on the hosts of their nodes, if any. Only rank 0
/// needs `machine`, which has a node for each rank. Nothing is looked up, so a host given as an
/// address passes.
[[nodiscard]] std::string describe_misplaced_ranks(const Machine* machine, const Rank& rank);

/// Collective. Refuses a host that lacks rank 0's working folder. There mpirun starts the rank in
/// the home folder without a word, and srun in /tmp.
void require_working_folder(const Rank& rank);

}  // namespace kinplace::app
