#pragma once

#include <kinplace/partition/machine.hpp>

#include "mpi_program.hpp"

namespace kinplace::app {

/// Collective. Warns if some rank is not on the host of its node. Only rank 0 needs `machine`,
/// which has a node for each rank. Nothing is looked up, so a host given as an address passes.
void warn_of_misplaced_ranks(const Machine* machine, const Rank& rank);

}  // namespace kinplace::app
