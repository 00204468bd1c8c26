#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "jobs/processes/launch.hpp"

namespace kinplace::app {

/// This process's environment without what an MPI launcher added, which would make a job that is
/// an MPI program take itself for this rank. The user's own MPI settings stay.
[[nodiscard]] std::vector<std::string> environment_for_jobs();

/// Starts a command in a process group of its own, with no signal blocked. Only for a process that
/// has one thread and no signal handler. Throws std::runtime_error with the cause.
[[nodiscard]] pid_t spawn(Launch launch, const std::vector<std::string>& environment);

}  // namespace kinplace::app
