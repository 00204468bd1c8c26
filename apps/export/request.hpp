// What is to be exported, and the function that composes each format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <kinplace/partition/constraints.hpp>

#include "common/library.hpp"
#include "export/export_plan.hpp"
#include "partition/dag.hpp"

namespace kinplace::app {

/// What a hierarchy's file says of its jobs, and a Hierarchy does not keep.
struct InputJobs {
  std::optional<Dag> dag{};
  /// By entity, from a CSV file. Empty where there is none at all.
  std::vector<std::string> commands{};

  [[nodiscard]] bool empty() const { return !dag && commands.empty(); }
};

/// Gives nothing for a stream, and no warning, since the file has been read before. Throws
/// InputError, also if there is a `hierarchy` and the jobs are not its entities.
[[nodiscard]] InputJobs read_input_jobs(const std::filesystem::path& input,
                                        const ReadOptions& reading, const Hierarchy* hierarchy);

/// What is to be exported. The plan is valid, and the options suit the format.
struct ExportRequest {
  const std::filesystem::path& path;
  const Hierarchy& hierarchy;
  const Machine& machine;
  const Plan& plan;
  const ExportOptions& options;
  /// By node: what the launcher calls its host. No format needs quotes around these.
  std::vector<std::string> hosts{};
  InputJobs jobs{};
  std::vector<EntityConstraints> constraints = list_constraints(hierarchy);

  void warn(const std::string& warning) const {
    if (options.on_warning) {
      options.on_warning(warning);
    }
  }
};

/// An export in memory, so that every refusal comes before the first byte is written.
struct Export {
  std::string text{};
  /// The paths and texts of the files that it refers to. A path always gets the same text.
  std::vector<std::pair<std::filesystem::path, std::string>> parts{};
};

// Each throws InputError for what its format cannot hold.

/// A line for each rank. With no `cores`, each may use all that its host has.
[[nodiscard]] std::string rankfile_lines(const std::vector<std::string>& hosts, int cores);
[[nodiscard]] std::string slurm_script(const ExportRequest& request, std::int64_t wall_seconds);
[[nodiscard]] std::string pbs_script(const ExportRequest& request, std::int64_t wall_seconds);
/// A DAG that runs the input's commands.
[[nodiscard]] std::string dag_of_commands(const ExportRequest& request);
/// A copy of the input's DAG, with its jobs tied to their hosts.
[[nodiscard]] Export tied_dag(const ExportRequest& request);

/// Whole minutes with room to spare, in seconds.
[[nodiscard]] std::int64_t estimate_wall_seconds(const ExportRequest& request);

}  // namespace kinplace::app
