#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/journal_file.hpp"
#include "jobs/run_jobs.hpp"
#include "jobs/scheduler.hpp"
#include "jobs/workers.hpp"

namespace kinplace::app {

/// Runs on rank 0, takes each job through its attempts, and keeps the journal and the report.
class Coordinator {
 public:
  /// Resumes from any journal. `hosts` has each rank's host name. `options` must outlive this.
  Coordinator(Workflow workflow, Machine machine, const Plan& plan, std::vector<std::string> hosts,
              const JobOptions& options, Stopwatch clock);

  /// Runs all jobs, or with dry_run() only simulates that. Call one of the two, once.
  [[nodiscard]] JobsReport run(WorkerRanks& workers);
  [[nodiscard]] JobsReport dry_run();

 private:
  /// The attempt that a node is running.
  struct RunningJob {
    EntityIndex job = 0;
    int retry = 0;
    double start = 0;
    std::vector<Exit> exits{};
    /// The checksum of the job's commands when its main command started.
    std::string checksum{};
  };

  [[nodiscard]] Scheduler resume(const Plan& plan);
  /// Starts the node's next command, or else ends its job.
  void advance(NodeId node, WorkerRanks& workers);
  /// Returns the next command, or nullopt at the attempt's end. Throws InputError if it cannot run.
  [[nodiscard]] std::optional<Command> next_command(NodeId node);
  [[nodiscard]] Launch launch_of(Command command, NodeId node) const;
  /// Records the attempt, and tells whether another one follows.
  bool end_attempt(NodeId node);
  void record(NodeId node, JobEvent event, double seconds);

  Workflow workflow_;
  Machine machine_;
  std::vector<std::string> hosts_;
  const JobOptions& options_;
  Stopwatch clock_;
  std::optional<JournalFile> journal_;
  /// For each job, whether its last journal line is a success that no longer counts.
  std::vector<bool> is_outdated_;
  Scheduler scheduler_;
  std::vector<RunningJob> running_;
  std::vector<JobAttempt> attempts_;
};

}  // namespace kinplace::app
