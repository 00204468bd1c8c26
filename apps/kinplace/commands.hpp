#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/console.hpp"
#include "common/flags.hpp"

namespace kinplace::app {

/// What the command line asks of `plan`, `check`, `report` or `export`.
struct Call {
  InputFlags input{};
  MachineFlags machine{};
  /// The plan that `check`, `report` and `export` read.
  std::string plan{};
  /// The plan that `plan` starts from.
  std::optional<std::filesystem::path> old_plan{};
  double max_moved = 1;
  std::optional<std::filesystem::path> output{};
  bool raw_ids = false;
  PlanFlags flags{};
  ExportOptions exporting{};
};

void run_plan(const Call& call, Console& console);

/// `check`, and with an output `report`.
void run_check(const Call& call, Console& console);

void run_export(const Call& call, Console& console);

}  // namespace kinplace::app
