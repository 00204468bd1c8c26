#pragma once

#include <functional>
#include <string_view>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// Is told each step's name as it starts, with the rank's part once that is generated.
using StepWatcher = std::function<void(std::string_view, Part*)>;

/// Collective. Generates, solves and checks one system on the first ranks of `comm`, which are
/// enough. All ranks get the result.
[[nodiscard]] LinpackRun timed_run(const Communicator& comm, const Device& device,
                                   const Problem& problem, const StepWatcher& watch);

}  // namespace kinplace::app::linpack
