#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "jobs/journal_file.hpp"
#include "jobs/policy/eligibility.hpp"
#include "jobs/resume.hpp"

namespace kinplace::app {

/// A workflow within a run: the outermost one, or the inner one of a job's attempt.
struct Scope {
  Workflow workflow;
  /// What comes before the names of its jobs in their ids, such as "subdag+".
  std::string prefix{};
  /// The task whose attempt it belongs to.
  std::optional<TaskId> owner{};
  Resumption resumption{};
};

/// Knows which job each of the scheduler's tasks is, and what the journal says about it.
class Ledger {
 public:
  /// Opens any journal, and gives the scheduler the workflow's jobs. `run` must outlive this.
  explicit Ledger(const JobRun& run);

  [[nodiscard]] Scheduler& scheduler() { return *scheduler_; }
  [[nodiscard]] const Scope& scope_of(TaskId task) const {
    return scopes_[scheduler_->group_of(task)];
  }
  [[nodiscard]] const JobSource& source_of(TaskId task) const {
    return *scope_of(task).workflow.source;
  }
  /// Returns the task's index in its own workflow.
  [[nodiscard]] EntityIndex job_of(TaskId task) const {
    return task - scheduler_->group(scheduler_->group_of(task)).first;
  }
  [[nodiscard]] std::string id_of(TaskId task) const;
  /// Counts the jobs of the outermost workflow.
  [[nodiscard]] JobCounts counts() const;

  /// Adds the jobs of `owner`'s inner workflow, and returns the number of their group. Those that
  /// have succeeded before count as done, unless it `is_fresh`. Throws InputError for a job that
  /// fits on none of the owner's hosts.
  int add_inner(TaskId owner, Workflow inner, const Resources& least, bool is_fresh);

  /// Returns the checksum of the task's commands as they are now, or "" if nothing will need it.
  [[nodiscard]] std::string checksum_of(TaskId task) const;
  /// Notes the start of the task's first attempt, which cancels any outdated success.
  void note_start(TaskId task, NodeId node);
  void record(TaskId task, NodeId node, JobEvent event, double seconds, std::string checksum = {});
  /// Flushes the journal to disk. Throws OutputError, as do the two calls above.
  void sync();

 private:
  void open_journal();
  void add_entry(JournalEntry entry, bool is_remembered);

  const JobRun& run_;
  std::optional<JournalFile> journal_;
  std::string folder_;
  History history_;
  std::optional<Scheduler> scheduler_;
  /// The workflow of each of the scheduler's groups.
  std::deque<Scope> scopes_;
  EntityIndex resumed_ = 0;
};

}  // namespace kinplace::app
