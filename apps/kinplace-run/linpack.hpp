#pragma once

#include <filesystem>
#include <optional>

#include <kinplace/commands/linpack.hpp>

#include "common/flags.hpp"
#include "mpi_program.hpp"

namespace kinplace::app {

/// What the command line asks of `linpack`. It must outlive the parsing.
struct LinpackCall {
  LinpackOptions options{};
  /// Absent for auto.
  std::optional<DeviceKind> device{};
  int threads = 0;
  std::optional<std::filesystem::path> trace{};
  bool json = false;
};

void add_linpack_command(CLI::App& program, LinpackCall& call);

/// Collective.
[[nodiscard]] ExitCode run_linpack_command(const LinpackCall& call, const Rank& rank);

}  // namespace kinplace::app
