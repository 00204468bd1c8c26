#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <kinplace/partition/constraints.hpp>

#include "export/export_plan.hpp"

namespace kinplace::app {

/// The inputs of one export. The plan is valid, and the options suit the format.
struct ExportRequest {
  const std::filesystem::path& path;
  const Hierarchy& hierarchy;
  const Machine& machine;
  const Plan& plan;
  const ExportOptions& options;
  /// The launcher's name for each node's host. No format needs to quote these names.
  std::vector<std::string> hosts;
  const InputJobs& jobs;
  /// What each job holds while it runs. It is empty unless a script is to run jobs.
  std::vector<Resources> demands{};
  /// The cores for each rank, or 0 to let the launcher decide.
  int cores = options.cores;
  std::vector<EntityConstraints> constraints = list_constraints(hierarchy);

  void warn(const std::string& warning) const {
    if (options.on_warning) {
      options.on_warning(warning);
    }
  }
};

/// An export built in memory, so that any error comes before the first byte is written.
struct Export {
  std::string text{};
  /// The paths and texts of further files that `text` refers to. A path always gets the same text.
  std::vector<std::pair<std::filesystem::path, std::string>> parts{};
};

// Each function below throws InputError for what its format cannot hold.

/// Returns a rankfile line for each rank. If `cores` is 0, a rank gets its whole host if it is
/// alone there or `is_unbound`, and otherwise one core, since Open MPI 5 lets no ranks share cores.
[[nodiscard]] std::string rankfile_lines(const std::vector<std::string>& hosts, int cores,
                                         bool is_unbound);
[[nodiscard]] std::string slurm_script(const ExportRequest& request, std::int64_t wall_seconds);
[[nodiscard]] std::string pbs_script(const ExportRequest& request, std::int64_t wall_seconds);
/// Returns a DAG that runs the commands of a CSV input.
[[nodiscard]] std::string dag_of_commands(const ExportRequest& request);
/// Returns a copy of the input DAG in which each job requires its planned host.
[[nodiscard]] Export tied_dag(const ExportRequest& request);

/// Returns the plan's estimated run time plus a margin, in seconds, rounded up to whole minutes.
[[nodiscard]] std::int64_t estimate_wall_seconds(const ExportRequest& request);

}  // namespace kinplace::app
