#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "jobs/ledger.hpp"
#include "jobs/wall_time.hpp"
#include "jobs/workers.hpp"

namespace kinplace::app {

/// Runs on rank 0, and takes each job through the steps of its attempts.
class Coordinator {
 public:
  /// The arguments must outlive this.
  Coordinator(const JobRun& run, Ledger& ledger, WorkerRanks& workers);

  /// Runs all jobs. Call it once.
  [[nodiscard]] JobsReport run();

 private:
  /// A job's attempt that has begun.
  struct Progress {
    /// What the job needs at least, whatever its files say by now.
    Resources least{};
    /// Its latest start, and whether it still holds what that gave it.
    TaskStart start{};
    bool is_holding = false;
    int retry = 0;
    std::vector<Exit> exits{};
    /// The checksum of the job's commands when its main step started.
    std::string checksum{};
    bool has_log = false;
    /// Whether the wall time sets the limit of its running command.
    bool is_racing = false;
    /// Whether the run has stopped before the attempt's end.
    bool is_cut_short = false;
    /// The time of its own commands and of its inner jobs.
    double seconds = 0;
    /// The outcome of its inner workflow, once a failure, an abort or a final job has set one.
    std::optional<Exit> inner_exit{};
  };

  void begin(TaskStart start);
  void take_exit(const Exit& exit);
  /// Takes the task to its next command or inner workflow, or else to its end.
  void advance(TaskId task);
  /// These two throw InputError if the step cannot run.
  void begin_command(TaskId task, Command command);
  void begin_inner(TaskId task, Workflow inner);
  /// Lets the owner of a group go on, if that is over.
  void check_inner(int group, TaskId owner);
  [[nodiscard]] Launch launch_of(TaskId task, Command command);
  /// Records the attempt, and then retries or finishes the task.
  void end_attempt(TaskId task);
  /// Finishes the task, and lets no other job of its workflow begin but the final one.
  void abort_workflow(TaskId task, int status);
  void finish(TaskId task, TaskState state);

  /// Tells whether an attempt may begin, and notes the cause if not.
  [[nodiscard]] bool may_begin(TaskId task, NodeId node);
  [[nodiscard]] bool has_retries_left(TaskId task) const;
  [[nodiscard]] WallTime::Work work_of(TaskId task, NodeId node) const;
  [[nodiscard]] std::filesystem::path log_of(TaskId task) const;

  const JobRun& run_;
  Ledger& ledger_;
  Scheduler& scheduler_;
  WorkerRanks& workers_;
  WallTime wall_time_;
  /// Whether any job asks for a GPU. If none does, all see their ranks' GPUs.
  bool assigns_gpus_;
  bool has_equal_weights_ = true;
  /// The failures that count for --max-failures, which include those within inner workflows.
  int failures_ = 0;
  /// The status of each of the scheduler's groups that a job has aborted.
  std::map<int, int> aborted_;
  std::unordered_map<TaskId, Progress> active_;
  /// The tasks whose last step has ended, and which have yet to advance.
  std::vector<TaskId> due_;
  JobsReport report_;
};

}  // namespace kinplace::app
