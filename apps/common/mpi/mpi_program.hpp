#pragma once

#include <functional>

#include "common/console.hpp"
#include "common/failure.hpp"

namespace kinplace::app {

struct Rank {
  int number = 0;
  int count = 1;
  Console& console;

  [[nodiscard]] bool is_root() const { return number == 0; }
  /// Returns the console on rank 0, and null on the other ranks.
  [[nodiscard]] Console* console_on_root() const { return is_root() ? &console : nullptr; }
};

/// Collective. Runs `work` on rank 0. If it throws, all ranks do, and rank 0 keeps its own error.
void on_root(const Rank& rank, const std::function<void()>& work);

/// Runs `body` between MPI_Init and MPI_Finalize, and returns the exit code. An error that all
/// ranks throw is reported once. One that only some throw aborts the job, so that no rank hangs.
[[nodiscard]] ExitCode run_mpi_program(int& argc, char**& argv, Console& console,
                                       const std::function<ExitCode(const Rank&)>& body);

}  // namespace kinplace::app
