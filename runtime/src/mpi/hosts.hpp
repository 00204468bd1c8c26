#pragma once

#include <array>
#include <string>
#include <vector>

#include "mpi/communicator.hpp"

namespace kinplace::detail {

/// The system's name for this rank's host, as a C string. It allocates nothing.
[[nodiscard]] std::array<char, MPI_MAX_PROCESSOR_NAME> own_host_name();

/// Collective. Rank 0 gets the system's name for the host of each rank.
[[nodiscard]] std::vector<std::string> gather_host_names(const Communicator& comm);

}  // namespace kinplace::detail
