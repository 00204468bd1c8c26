#pragma once

#include <string>
#include <vector>

#include "jobs/processes/launch.hpp"

namespace kinplace::app {

/// Call it before MPI starts. If all ranks are on one host, it spares Open MPI the search for
/// network cards, which takes as long as several hundred short jobs. Jobs do not inherit that.
void shorten_mpi_start();

/// Returns this process's environment without what its launcher and its batch system have set for
/// it. A job that uses MPI would otherwise mistake itself for this rank, and one that calls mpirun
/// would spread over the whole allocation. The user's own MPI settings stay, but for placement.
[[nodiscard]] std::vector<std::string> environment_for_jobs();

/// Returns the variables that tell the launch's threads and ranks how many cores they have.
[[nodiscard]] std::vector<std::string> core_variables(const Launch& launch);

}  // namespace kinplace::app
