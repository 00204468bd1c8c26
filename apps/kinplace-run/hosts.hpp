#pragma once

#include <kinplace/partition/machine.hpp>

#include "mpi_program.hpp"

namespace kinplace::app {

/// Collective. Warns if some rank is not on the host of its node. Only rank 0 needs `machine`,
/// which has a node for each rank. Nothing is looked up, so a host given as an address passes.
void warn_of_misplaced_ranks(const Machine* machine, const Rank& rank);

/// Collective. Refuses a host that lacks rank 0's working folder. There mpirun starts the rank in
/// the home folder without a word, and srun in /tmp.
void require_working_folder(const Rank& rank);

}  // namespace kinplace::app
