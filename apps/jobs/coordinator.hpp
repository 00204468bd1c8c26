#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/journal_file.hpp"
#include "jobs/run_jobs.hpp"
#include "jobs/scheduler.hpp"
#include "jobs/workers.hpp"

namespace kinplace::app {

/// Rank 0's part of a run: it takes each job through its attempts, and keeps the records.
class Coordinator {
 public:
  /// Resumes from the journal. `hosts` are by rank, and `options` must outlive it.
  Coordinator(Workflow workflow, Machine machine, const Plan& plan, std::vector<std::string> hosts,
              const JobOptions& options, Stopwatch clock);

  /// Either is called once.
  [[nodiscard]] JobsReport run(WorkerRanks& workers);
  [[nodiscard]] JobsReport dry_run();

 private:
  /// What a node is doing.
  struct RunningJob {
    EntityIndex job = 0;
    int retry = 0;
    double start = 0;
    std::vector<Exit> exits{};
    /// The checksum of its commands, as they were when the job itself began.
    std::string checksum{};
  };

  [[nodiscard]] Scheduler resume(const Plan& plan);
  /// Starts the node's next command, or else ends its job.
  void advance(NodeId node, WorkerRanks& workers);
  /// Returns nothing at the end of the attempt. Throws InputError if the command cannot be run
  /// there.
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
  /// By job: whether its last line in the journal is a success that no longer counts.
  std::vector<bool> is_outdated_;
  Scheduler scheduler_;
  std::vector<RunningJob> running_;
  std::vector<JobAttempt> attempts_;
};

}  // namespace kinplace::app
