// Runs a workflow's jobs on the ranks of a communicator. docs/running.md gives the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <mpi.h>

#include <kinplace/partition/files.hpp>

#include "jobs/workflows/workflow.hpp"

namespace kinplace::app {

struct JobCounts {
  EntityIndex succeeded = 0;
  EntityIndex failed = 0;
  /// The jobs that did not run because an ancestor failed.
  EntityIndex skipped = 0;
  /// The jobs among `succeeded` that had finished before this run.
  EntityIndex resumed = 0;
};

struct JobOptions {
  /// How often a failed job is retried, unless its workflow gives its own count.
  int retries = 0;
  /// The seconds after which a command is ended and fails, or 0 for no limit.
  double timeout = 0;
  /// The folder for the logs, which every rank creates if it is missing.
  std::filesystem::path logs = "kinplace-logs";
  /// The file that records each attempt. A job that succeeded there is not run again, unless its
  /// command has changed or an ancestor has run since or runs now.
  std::optional<std::filesystem::path> journal{};
  /// Whether every success in the journal counts, even if its command or an ancestor has changed.
  bool keep_finished = false;
  /// Whether to run even if the ranks' real hosts break a pin or an `apart` constraint.
  bool any_hosts = false;
  /// A message about the ranks that are not on their planned hosts, or empty if all are.
  std::string misplaced_ranks{};
  /// Whether to run and write nothing, and only simulate the attempts with weights as seconds.
  bool dry_run = false;
  /// A callback for rank 0, called several times a second.
  std::function<void(const JobCounts&)> on_progress{};
  /// A callback for rank 0, called with warnings such as a failed attempt.
  std::function<void(const std::string&)> on_warning{};
};

/// Returns the path of the log that receives the job's output and errors.
[[nodiscard]] std::filesystem::path job_log(const JobOptions& options, const Hierarchy& hierarchy,
                                            EntityIndex job);

struct JobAttempt {
  EntityIndex job = 0;
  NodeId node = 0;
  /// The start, in seconds since run_jobs was called.
  double start = 0;
  double seconds = 0;
  /// The peak resident bytes of the largest process, including those inherited from the rank.
  std::int64_t peak_memory = 0;
  /// A phrase such as "exited with 3", or empty if the attempt succeeded.
  std::string failure{};
  /// The shell line that would be run. Only a dry run sets it.
  std::string command{};
};

/// The outcome of a run. Ranks other than 0 get only `counts`.
struct JobsReport {
  JobCounts counts{};
  /// The attempts in the order in which they ended, or in a dry run started.
  std::vector<JobAttempt> attempts{};
  std::vector<EntityIndex> failed{};
  std::vector<EntityIndex> skipped{};
};

/// Collective. Runs the jobs, one at a time on each rank; node i is rank i. Only rank 0's arguments
/// count, so others may pass null. Each rank forks a process that ends its job if the rank dies. A
/// failed job is not an error. Throws InputError, OutputError, or ConflictError if the constraints
/// cannot hold on the real hosts or with the jobs that the journal shows as finished.
[[nodiscard]] JobsReport run_jobs(MPI_Comm comm, const Workflow* workflow, const Machine* machine,
                                  const Plan* plan, const JobOptions& options = {});

}  // namespace kinplace::app
