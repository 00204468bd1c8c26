#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "common/jobs/input_jobs.hpp"

namespace kinplace::app {

enum class ExportFormat {
  rankfile,  ///< A rankfile for Open MPI's `mpirun`.
  slurm,     ///< A script for sbatch.
  pbs,       ///< A script for qsub.
  dagman,    ///< A DAG with each job tied to its host, to submit from the file's folder.
};

struct ExportOptions {
  ExportFormat format = ExportFormat::rankfile;
  /// The hierarchy's file and its reading options. A DAG is copied from that file.
  std::filesystem::path input{};
  ReadOptions reading{};
  /// The cores for each rank, or 0 to let the launcher decide. It must be 0 for dagman.
  int cores = 0;
  /// Whether a rankfile lets the ranks of a host share all its cores.
  bool is_unbound = false;
  std::function<void(const std::string&)> on_warning{};

  // The remaining options apply to Slurm and PBS scripts only.

  /// The program that every rank runs in the present working folder, and its arguments. Required.
  std::vector<std::string> command{};
  /// Whether `command` is `kinplace-run reduce`, whose result is lost unless it gets a file.
  bool is_reduction = false;
  std::vector<std::string> modules{};
  std::string queue{};
  /// The wall time to request. If absent, it is estimated from the plan.
  std::optional<std::int64_t> wall_seconds{};
  /// The seconds that the fastest node takes for a weight of 1, used to estimate the wall time.
  double seconds_per_weight = 1;
};

/// Atomically writes a file that starts the work on the planned hosts, and returns the wall time
/// requested in seconds, or 0. Throws OutputError, or InputError for what the format cannot hold.
std::int64_t export_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                         const Machine& machine, const Plan& plan, const InputJobs& jobs,
                         const ExportOptions& options);

}  // namespace kinplace::app
