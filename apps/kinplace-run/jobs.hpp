#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/commands/jobs.hpp>

#include "planning.hpp"

namespace kinplace::app {

/// What the command line asks of `jobs`.
struct JobsCall : PlanCall {
  std::optional<std::string> array{};
  /// What follows `--`.
  std::vector<std::string> command{};
  std::optional<std::filesystem::path> logs{};
  JobOptions options{};
};

/// Collective.
[[nodiscard]] ExitCode run_workflow(const JobsCall& call, const Rank& rank);

}  // namespace kinplace::app
