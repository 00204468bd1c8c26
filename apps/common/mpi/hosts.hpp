#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "common/library.hpp"
#include "common/mpi/mpi_program.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Collective. Returns every rank's host name on rank 0.
[[nodiscard]] std::vector<std::string> gather_host_names(const Communicator& comm);

/// Collective. Returns on rank 0 a message if any ranks are not on their planned hosts. Only rank 0
/// needs `machine`, which has a node per rank. Hosts given as addresses are not checked.
[[nodiscard]] std::string describe_misplaced_ranks(const Machine* machine, const Rank& rank);

/// Collective. Throws InputError if a host lacks rank 0's working folder. On such a host mpirun
/// silently starts the rank in the home folder, and srun in /tmp.
void require_working_folder(const Rank& rank);

}  // namespace kinplace::app
