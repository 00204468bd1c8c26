// The flags and inputs of the `kinplace` commands that make or read a plan without MPI.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/flags.hpp"
#include "common/phases.hpp"

namespace kinplace::app {

struct OfflineCall {
  InputFlags input{};
  MachineFlags machine{};
  /// The plan that `check`, `report` and `export` read.
  std::string plan{};
  /// The plan that `plan` starts from and may replace, or that `report` compares with.
  std::optional<std::filesystem::path> old_plan{};
  std::optional<std::filesystem::path> output{};
  PlanFlags flags{};
};

/// Adds the argument PLAN, and the flags that say how to score it.
void add_given_plan(Subcommand& command, OfflineCall& call);

struct Inputs {
  ReadOptions reading;
  Machine machine;
  Hierarchy hierarchy;
};

/// Throws InputError if the call's files conflict, or the output cannot be written or does not have
/// one of the extensions in `formats`.
void check_paths(const OfflineCall& call, std::string_view formats);

/// Checks the paths and reads the machine and hierarchy.
[[nodiscard]] Inputs read_inputs(const OfflineCall& call, std::string_view formats,
                                 Console& console, Phases& phases);

}  // namespace kinplace::app
