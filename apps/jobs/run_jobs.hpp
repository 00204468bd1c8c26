// Runs commands on the ranks of a communicator. docs/running.md gives the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mpi.h>

#include <kinplace/partition/files.hpp>

#include "jobs/workflows/workflow.hpp"

namespace kinplace::app {

struct JobCounts {
  EntityIndex succeeded = 0;
  EntityIndex failed = 0;
  /// Descendants of the jobs that failed.
  EntityIndex skipped = 0;
  /// Those of `succeeded` that did so before this run.
  EntityIndex resumed = 0;
};

struct JobOptions {
  /// Further attempts at a job that fails, unless its workflow has a number for it.
  int retries = 0;
  /// Seconds after which a command is ended and fails. 0 is no limit.
  double timeout = 0;
  /// The folder for the logs, which every rank creates if it is missing.
  std::filesystem::path logs = "kinplace-logs";
  /// Each attempt is added to it. A job that succeeded there is not run again, unless its command
  /// has changed or an ancestor has run since or runs now.
  std::optional<std::filesystem::path> journal{};
  /// Runs no job again that succeeded in the journal.
  bool keep_finished = false;
  /// Runs jobs even if the ranks' real hosts break a pin or an `apart`.
  bool any_hosts = false;
  /// Empty, or says which ranks are not on the hosts that the machine names.
  std::string misplaced_ranks{};
  /// Runs and writes nothing. The attempts are those that would be made if weights were seconds.
  bool dry_run = false;
  /// Called on rank 0, several times a second.
  std::function<void(const JobCounts&)> on_progress{};
  /// Called on rank 0, as with each attempt that fails.
  std::function<void(const std::string&)> on_warning{};
};

/// The file that gets the output and errors of the job.
[[nodiscard]] std::filesystem::path job_log(const JobOptions& options, const Hierarchy& hierarchy,
                                            EntityIndex job);

struct JobAttempt {
  EntityIndex job = 0;
  NodeId node = 0;
  /// Seconds since run_jobs was called.
  double start = 0;
  double seconds = 0;
  /// Resident bytes of its largest process, which on Linux include what it had of the rank's.
  std::int64_t peak_memory = 0;
  /// Such as "exited with 3". Empty if it succeeded.
  std::string failure{};
  /// In a dry run: what would be run, as a shell line.
  std::string command{};
};

/// Only `counts` is filled on other ranks than 0.
struct JobsReport {
  JobCounts counts{};
  /// In the order of their ends; in a dry run, of their starts.
  std::vector<JobAttempt> attempts{};
  std::vector<EntityIndex> failed{};
  std::vector<EntityIndex> skipped{};
};

/// Collective. Node i is rank i, and runs one job at a time. Only rank 0's arguments count, so the
/// others may pass null. Each rank forks a process that ends the jobs if the rank dies. A job that
/// fails is no error. Throws InputError, OutputError, or ConflictError if the plan breaks a
/// constraint or the constraints cannot hold beside the jobs of the journal.
[[nodiscard]] JobsReport run_jobs(MPI_Comm comm, const Workflow* workflow, const Machine* machine,
                                  const Plan* plan, const JobOptions& options = {});

}  // namespace kinplace::app
