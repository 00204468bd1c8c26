// Runs a workflow's jobs on the ranks of a communicator. docs/running.md gives the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "jobs/hardware.hpp"
#include "jobs/processes/launch.hpp"

namespace kinplace::app {

struct JobCounts {
  EntityIndex succeeded = 0;
  EntityIndex failed = 0;
  /// The jobs that did not run because an ancestor failed or the run stopped.
  EntityIndex skipped = 0;
  /// The jobs among `succeeded` that had finished before this run.
  EntityIndex resumed = 0;
  /// Whether a job has aborted the workflow as a success, so that the skipped ones are not missed.
  bool has_ended_early = false;

  [[nodiscard]] bool is_success() const { return failed == 0 && (skipped == 0 || has_ended_early); }
};

struct JobOptions {
  /// How often a failed job is retried, unless its workflow gives its own count.
  int retries = 0;
  /// The seconds after which a command is ended and fails, or 0 for no limit.
  double timeout = 0;
  /// The failed jobs after which no more start, or 0 for no limit.
  int max_failures = 0;
  /// The seconds on `clock` by which the run ends, or 0 for no limit. The default is Slurm's.
  std::optional<double> wall_time{};
  Stopwatch clock{};
  /// Whether the weights are measured run times.
  bool are_weights_seconds = false;
  /// The folder for the logs, which every rank creates if it is missing.
  std::filesystem::path logs = "kinplace-logs";
  /// The file that records each attempt. A job that succeeded there is not run again, unless its
  /// command has changed or an ancestor has run since or runs now.
  std::optional<std::filesystem::path> journal{};
  /// Whether every success in the journal counts, even if its command or an ancestor has changed.
  bool keep_finished = false;
  /// Whether to run even if the ranks' real hosts break a pin or an `apart` constraint.
  bool any_hosts = false;
  /// Whether to run and write nothing, and only simulate the attempts with weights as seconds.
  bool dry_run = false;
  /// A callback for rank 0, called several times a second.
  std::function<void(const JobCounts&)> on_progress{};
  /// A callback for rank 0, called with warnings such as a failed attempt.
  std::function<void(const std::string&)> on_warning{};
};

/// All that rank 0 knows of a run before it starts.
struct JobRun {
  /// The jobs, whose constraints the plan meets and keep each on a host where it fits.
  Workflow workflow;
  std::vector<Resources> demands;
  /// Node i is rank i.
  Machine machine;
  Hardware hardware;
  Plan plan;
  /// A message about the ranks that are not on their planned hosts, or empty if all are.
  std::string misplaced_ranks;
  JobOptions options;
};

/// Returns the path of the log for a job's output and errors. No other job has its `number`.
[[nodiscard]] std::filesystem::path job_log(const JobOptions& options, std::string_view id,
                                            std::int32_t number);

/// A command that has run.
struct CommandRun {
  EntityIndex job = 0;
  /// The job's id if it belongs to an inner workflow, in which case `job` means nothing.
  std::string inner_id{};
  NodeId node = 0;
  /// The start, in seconds on the options' clock.
  double start = 0;
  double seconds = 0;
  /// The peak resident bytes of the largest process.
  std::int64_t peak_memory = 0;
  /// A phrase such as "exited with 3", or empty if the command succeeded.
  std::string failure{};
};

/// The outcome of a run. Ranks other than 0 get only `counts`.
struct JobsReport {
  enum class Stop { none, failures, wall_time };

  JobCounts counts{};
  /// The commands in the order in which they ended. A dry run has the jobs in the order in which
  /// they would start, with only their nodes.
  std::vector<CommandRun> commands{};
  std::vector<EntityIndex> failed{};
  std::vector<EntityIndex> skipped{};
  /// Why the run left out jobs that were ready.
  Stop stop = Stop::none;
};

/// Collective. Runs the jobs. Only rank 0 has `run`, and the others pass null. A failed job is not
/// an error. Throws InputError, OutputError, or ConflictError if the constraints cannot hold on the
/// real hosts or with the jobs that the journal shows as finished.
[[nodiscard]] JobsReport run_jobs(const Communicator& comm, const JobRun* run);

}  // namespace kinplace::app
