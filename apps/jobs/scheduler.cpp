#include "jobs/scheduler.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace kinplace::app {

Scheduler::Scheduler(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                     std::vector<int> priorities, const std::vector<bool>& is_done)
    : hierarchy_(hierarchy),
      eligibility_(find_eligibility(hierarchy, machine, plan)),
      planned_nodes_(plan.node_of),
      priorities_(std::move(priorities)),
      families_(planned_nodes_.size(), -1),
      open_parents_(planned_nodes_.size()),
      ready_by_node_(machine.node_count()),
      ready_by_pool_(eligibility_.pool_count),
      backlogs_(machine.node_count()) {
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    speeds_.push_back(machine.node(node).speed);
    idle_.push_back(node);
  }
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    states_.push_back(is_done[job] ? JobState::succeeded : JobState::open);
    weights_.push_back(is_done[job] ? 0 : hierarchy.weight(job));
    open_weight_ += weights_.back();
    counts_.resumed += is_done[job] ? 1 : 0;
  }
  counts_.succeeded = counts_.resumed;
  for (FamilyIndex family = 0; family < hierarchy.family_count() && hierarchy.parent(family);
       ++family) {
    const EntityIndex parent = *hierarchy.parent(family);
    families_[parent] = is_done[parent] ? -1 : family;
    for (const EntityIndex child : children(parent)) {
      ++open_parents_[child];
    }
  }
  find_paths();
  order_jobs();
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    make_ready(job);
  }
}

std::span<const EntityIndex> Scheduler::children(EntityIndex job) const {
  return families_[job] < 0 ? std::span<const EntityIndex>() : hierarchy_.children(families_[job]);
}

void Scheduler::find_paths() {
  std::vector<EntityIndex> unseen_parents = open_parents_;
  std::vector<EntityIndex> downward;
  for (EntityIndex job = 0; job < hierarchy_.entity_count(); ++job) {
    if (unseen_parents[job] == 0) {
      downward.push_back(job);
    }
  }
  for (std::size_t at = 0; at < downward.size(); ++at) {
    for (const EntityIndex child : children(downward[at])) {
      if (--unseen_parents[child] == 0) {
        downward.push_back(child);
      }
    }
  }
  paths_ = weights_;
  for (std::size_t at = downward.size(); at-- > 0;) {
    const EntityIndex job = downward[at];
    for (const EntityIndex child : children(job)) {
      paths_[job] = std::max(paths_[job], weights_[job] + paths_[child]);
    }
  }
}

void Scheduler::order_jobs() {
  order_.resize(planned_nodes_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [this](EntityIndex one, EntityIndex other) {
    return std::tie(priorities_[other], paths_[other], one) <
           std::tie(priorities_[one], paths_[one], other);
  });
  turns_.resize(order_.size());
  for (Turn turn = 0; turn < std::ssize(order_); ++turn) {
    turns_[order_[turn]] = turn;
  }
}

void Scheduler::make_ready(EntityIndex job) {
  if (open_parents_[job] > 0 || states_[job] != JobState::open) {
    return;
  }
  ready_by_node_[planned_nodes_[job]].insert(turns_[job]);
  backlogs_[planned_nodes_[job]] += weights_[job];
  if (const int pool = eligibility_.pool_of[job]; pool != Eligibility::tied) {
    ready_by_pool_[pool].insert(turns_[job]);
  }
}

std::vector<JobStart> Scheduler::dispatch() {
  std::vector<NodeId> with_work;
  std::vector<NodeId> waiting;
  for (const NodeId node : std::exchange(idle_, {})) {
    (ready_by_node_[node].empty() ? waiting : with_work).push_back(node);
  }
  const auto own = [this](NodeId node) { return *ready_by_node_[node].begin(); };
  std::sort(with_work.begin(), with_work.end(),
            [&](NodeId one, NodeId other) { return own(one) < own(other); });
  std::sort(waiting.begin(), waiting.end(), [this](NodeId one, NodeId other) {
    return std::tie(speeds_[other], one) < std::tie(speeds_[one], other);
  });

  // Nodes with no work of their own get the first chance at an urgent job.
  std::vector<JobStart> starts;
  for (const NodeId node : with_work) {
    if (choose(node) == own(node)) {
      starts.push_back(start(own(node), node));
    } else {
      waiting.push_back(node);
    }
  }
  for (const NodeId node : waiting) {
    if (const std::optional<Turn> turn = choose(node)) {
      starts.push_back(start(*turn, node));
    } else {
      idle_.push_back(node);
    }
  }
  return starts;
}

std::optional<Scheduler::Turn> Scheduler::choose(NodeId node) const {
  const std::optional<Turn> other = first_to_take_over(node);
  if (ready_by_node_[node].empty()) {
    return other;
  }
  const Turn own = *ready_by_node_[node].begin();
  return other && *other < own && is_urgent(order_[*other], order_[own]) ? *other : own;
}

std::optional<Scheduler::Turn> Scheduler::first_to_take_over(NodeId node) const {
  // A slower node does not steal a job that its planned node would finish sooner.
  const auto gains = [&](EntityIndex job) {
    const NodeId planned = planned_nodes_[job];
    return speeds_[node] >= speeds_[planned] ||
           weights_[job] / speeds_[node] <= backlogs_[planned] / speeds_[planned];
  };
  constexpr int most_looks = 64;
  std::optional<Turn> first;
  for (const int pool : eligibility_.pools_of_node[node]) {
    int looks = 0;
    for (const Turn turn : ready_by_pool_[pool]) {
      if (++looks > most_looks || (first && turn > *first)) {
        break;
      }
      if (gains(order_[turn])) {
        first = turn;
      }
    }
  }
  return first;
}

// A critical path longer than a node's share of the remaining work sets the makespan.
bool Scheduler::is_urgent(EntityIndex job, EntityIndex beside) const {
  return priorities_[job] > priorities_[beside] ||
         (paths_[job] > paths_[beside] &&
          paths_[job] > open_weight_ / static_cast<double>(speeds_.size()));
}

JobStart Scheduler::start(Turn turn, NodeId node) {
  const EntityIndex job = order_[turn];
  ready_by_node_[planned_nodes_[job]].erase(turn);
  if (const int pool = eligibility_.pool_of[job]; pool != Eligibility::tied) {
    ready_by_pool_[pool].erase(turn);
  }
  backlogs_[planned_nodes_[job]] -= weights_[job];
  backlogs_[node] += weights_[job];
  return {job, node};
}

void Scheduler::finish(JobStart start, bool succeeded) {
  idle_.push_back(start.node);
  backlogs_[start.node] -= weights_[start.job];
  open_weight_ -= weights_[start.job];
  states_[start.job] = succeeded ? JobState::succeeded : JobState::failed;
  ++(succeeded ? counts_.succeeded : counts_.failed);
  if (!succeeded) {
    return skip_descendants(start.job);
  }
  for (const EntityIndex child : children(start.job)) {
    --open_parents_[child];
    make_ready(child);
  }
}

void Scheduler::skip_descendants(EntityIndex job) {
  for (std::vector<EntityIndex> parents{job}; !parents.empty();) {
    const EntityIndex parent = parents.back();
    parents.pop_back();
    for (const EntityIndex child : children(parent)) {
      if (states_[child] == JobState::open) {
        states_[child] = JobState::skipped;
        ++counts_.skipped;
        open_weight_ -= weights_[child];
        parents.push_back(child);
      }
    }
  }
}

bool Scheduler::is_over() const {
  return counts_.succeeded + counts_.failed + counts_.skipped == hierarchy_.entity_count();
}

std::vector<EntityIndex> Scheduler::jobs_in(JobState state) const {
  std::vector<EntityIndex> jobs;
  for (EntityIndex job = 0; job < hierarchy_.entity_count(); ++job) {
    if (states_[job] == state) {
      jobs.push_back(job);
    }
  }
  return jobs;
}

}  // namespace kinplace::app
