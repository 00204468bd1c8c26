#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <kinplace/runtime.hpp>

#include "common/flags.hpp"
#include "mpi_program.hpp"

namespace kinplace::app {

/// What the command line asks of `reduce`.
struct ReduceCall {
  InputFlags input{};
  MachineFlags machine{};
  std::optional<std::filesystem::path> plan{};
  /// Absent for auto.
  std::optional<DeviceKind> device{};
  ReduceFiles files{};
  PlanFlags flags{};
};

/// Collective.
void run_reduce(const ReduceCall& call, const Rank& rank);

}  // namespace kinplace::app
