#pragma once

#include <string>
#include <vector>

#include "common/library.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Collective. Rank 0 gets the system's name for the host of each rank.
[[nodiscard]] std::vector<std::string> gather_host_names(const Communicator& comm);

}  // namespace kinplace::app
