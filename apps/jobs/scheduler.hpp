#pragma once

#include <optional>
#include <set>
#include <vector>

#include "jobs/eligibility.hpp"
#include "jobs/run_jobs.hpp"

namespace kinplace::app {

enum class JobState : char { open, succeeded, failed, skipped };

struct JobStart {
  EntityIndex job = 0;
  NodeId node = 0;
};

/// A list scheduler that decides which job runs where. It has no clock and starts nothing itself.
///
/// A job is ready once its parents have succeeded. Ready jobs are ordered by priority, then by
/// critical path: the heaviest chain from the job through its descendants. An idle node takes the
/// first job planned for it. Where constraints allow, it steals another node's job instead if it
/// has none of its own, or if that job has a higher priority or would set the makespan.
class Scheduler {
 public:
  /// `plan` must meet the constraints. `priorities` and `is_done` have an element for each job.
  Scheduler(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
            std::vector<int> priorities, const std::vector<bool>& is_done);

  /// Gives jobs to idle nodes, which are then busy.
  [[nodiscard]] std::vector<JobStart> dispatch();
  /// Records the job's outcome, and makes its node idle again.
  void finish(JobStart start, bool succeeded);

  [[nodiscard]] bool is_over() const;
  [[nodiscard]] const JobCounts& counts() const { return counts_; }
  [[nodiscard]] std::vector<EntityIndex> jobs_in(JobState state) const;

 private:
  /// A job's position in `order_`, which sorts all jobs by priority and critical path.
  using Turn = EntityIndex;

  [[nodiscard]] std::span<const EntityIndex> children(EntityIndex job) const;
  void find_paths();
  void order_jobs();
  void make_ready(EntityIndex job);
  void skip_descendants(EntityIndex job);

  [[nodiscard]] std::optional<Turn> choose(NodeId node) const;
  [[nodiscard]] std::optional<Turn> first_to_take_over(NodeId node) const;
  [[nodiscard]] bool is_urgent(EntityIndex job, EntityIndex beside) const;
  JobStart start(Turn turn, NodeId node);

  Hierarchy hierarchy_;
  Eligibility eligibility_;

  // These vectors have an element for each job.
  std::vector<NodeId> planned_nodes_;
  std::vector<int> priorities_;
  std::vector<JobState> states_;
  std::vector<double> weights_;
  std::vector<double> paths_;
  std::vector<FamilyIndex> families_;
  std::vector<EntityIndex> open_parents_;
  std::vector<Turn> turns_;

  std::vector<EntityIndex> order_;
  std::vector<std::set<Turn>> ready_by_node_;
  std::vector<std::set<Turn>> ready_by_pool_;

  std::vector<double> speeds_;
  /// For each node, the weight of its running job and of the ready jobs planned for it.
  std::vector<double> backlogs_;
  std::vector<NodeId> idle_;
  double open_weight_ = 0;
  JobCounts counts_;
};

}  // namespace kinplace::app
