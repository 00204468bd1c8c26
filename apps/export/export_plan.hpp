#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

namespace kinplace::app {

enum class ExportFormat {
  rankfile,  ///< For Open MPI's `mpirun`.
  slurm,     ///< A script for sbatch.
  pbs,       ///< A script for qsub.
  dagman,    ///< The input's jobs, each tied to its host, to submit from the file's folder.
};

struct ExportOptions {
  ExportFormat format = ExportFormat::rankfile;
  /// The file that the hierarchy was read from, and how. Any jobs are read from it again.
  std::filesystem::path input{};
  ReadOptions reading{};
  /// Cores for each rank, or 0 to leave that to the launcher. Not for dagman.
  int cores = 0;
  std::function<void(const std::string&)> on_warning{};

  // The rest is for scripts only.

  /// The program that every rank runs in the present working folder, and its arguments. Required.
  std::vector<std::string> command{};
  std::vector<std::string> modules{};
  std::string queue{};
  /// Where absent, it is estimated from the plan.
  std::optional<std::int64_t> wall_seconds{};
  /// For that estimate: how long the fastest node takes for a weight of 1.
  double seconds_per_weight = 1;
};

/// Writes a file that starts the work on the planned hosts, whole or not at all. Returns the
/// seconds of wall time that it asks for, or 0. Throws InputError, also to name what the format
/// cannot hold, or OutputError.
std::int64_t export_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                         const Machine& machine, const Plan& plan, const ExportOptions& options);

}  // namespace kinplace::app
