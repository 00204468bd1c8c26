// The part of Scheduler that follows the tasks' states. dispatch.cpp chooses among the ready ones.
#include "jobs/policy/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kinplace::app {

Scheduler::Scheduler(Cluster cluster, std::vector<NodeSet> node_sets)
    : cluster_(std::move(cluster)), node_sets_(std::move(node_sets)) {
  std::vector<int> slots(cluster_.hosts.size());
  for (const Cluster::Node& node : cluster_.nodes) {
    idle_.insert(static_cast<NodeId>(nodes_.size()));
    nodes_.push_back({.first_slot = slots[node.host], .free_slots = cluster_.slots});
    slots[node.host] += cluster_.slots;
  }
  for (const Cluster::Host& host : cluster_.hosts) {
    hosts_.emplace_back(host, slots[hosts_.size()]);
    sizes_.insert(host.size);
  }
}

bool Scheduler::can_hold(int node_set, const Resources& demand) const {
  return std::ranges::any_of(node_sets_[node_set],
                             [&](NodeId node) { return demand.fits_in(host_of(node).size()); });
}

void Scheduler::add(JobGraph graph, std::span<const Task> tasks, std::optional<TaskId> owner) {
  std::vector<double> weights(tasks.size());
  std::ranges::transform(tasks, weights.begin(),
                         [](const Task& task) { return task.is_done ? 0 : task.weight; });
  const std::vector<double> paths = graph.critical_paths(weights);
  const std::vector<EntityIndex> parents = graph.parent_counts();
  const double path_after = owner ? entries_[*owner].path - task(*owner).weight : 0;
  const auto first = static_cast<TaskId>(entries_.size());
  const auto number = static_cast<int>(groups_.size());
  TaskGroup& group =
      groups_.emplace_back(TaskGroup{std::move(graph), first, static_cast<TaskId>(tasks.size())});
  for (EntityIndex job = 0; job < group.count; ++job) {
    const Task& task = tasks[job];
    entries_.push_back({.task = task,
                        .path = paths[job] + path_after,
                        .group = number,
                        .open_parents = parents[job],
                        .state = task.is_done ? TaskState::succeeded : TaskState::open});
    group.succeeded += task.is_done ? 1 : 0;
    open_weight_ += weights[job];
    const int priority = task.precedence.priority;
    lowest_priority_ = std::min(lowest_priority_.value_or(priority), priority);
  }
  for (EntityIndex job = 0; job < group.count; ++job) {
    if (tasks[job].precedence.is_final && !tasks[job].is_done) {
      group.waiting_final = first + job;
    } else if (parents[job] == 0) {
      tasks[job].is_done ? pass_on(first + job) : make_ready(first + job);
    }
  }
  release_final(group);
}

void Scheduler::make_ready(TaskId id) {
  const Precedence& rules = task(id).precedence;
  if (rules.category_limit == 0) {
    return enqueue(id);
  }
  categories_[{group_of(id), rules.category}].waiting.emplace(-static_cast<double>(rules.priority),
                                                              -entries_[id].path, 0, id);
}

void Scheduler::admit_from_categories() {
  for (auto& [key, category] : categories_) {
    for (; !category.waiting.empty(); ++category.admitted) {
      const TaskId id = std::get<TaskId>(*category.waiting.begin());
      if (category.admitted == task(id).precedence.category_limit) {
        break;
      }
      category.waiting.erase(category.waiting.begin());
      enqueue(id);
    }
  }
}

void Scheduler::release_final(TaskGroup& group) {
  if (group.waiting_final && group.open_count() == 1) {
    make_ready(*group.waiting_final);
    group.waiting_final.reset();
  }
}

Scheduler::Turn Scheduler::turn_of(TaskId id) const {
  const Entry& entry = entries_[id];
  const double size = host_of(pools_[entry.pool].nodes[0]).dominant_share(entry.task.demand);
  return {-static_cast<double>(entry.task.precedence.priority), -entry.path, -size, id};
}

void Scheduler::join_pool(TaskId id) {
  Entry& entry = entries_[id];
  Task& task = entry.task;
  Resources rounded = task.demand;
  rounded.memory = std::bit_width(static_cast<std::uint64_t>(rounded.memory));
  // With equal cores and GPUs, the count of host sizes that hold a demand tells which ones do.
  const auto holders = std::ranges::count_if(
      sizes_, [&](const Resources& size) { return task.demand.fits_in(size); });
  const auto [known, is_new] =
      pool_for_.try_emplace({task.node_set, rounded, holders}, pools_.size());
  entry.pool = known->second;
  if (is_new) {
    Pool& pool = pools_.emplace_back();
    std::set<int> hosts;
    for (const NodeId node : node_sets_[task.node_set]) {
      if (task.demand.fits_in(host_of(node).size())) {
        pool.nodes.push_back(node);
        const bool is_first = hosts.insert(cluster_.nodes[node].host).second;
        pool.hosts.insert(pool.hosts.end(), is_first ? 1 : 0, node);
      }
    }
  }
  const NodeSet& nodes = pools_[entry.pool].nodes;
  if (!std::ranges::binary_search(nodes, task.planned)) {
    task.planned = nodes[id % nodes.size()];
  }
}

void Scheduler::enqueue(TaskId id) {
  join_pool(id);
  const Entry& entry = entries_[id];
  const Turn turn = turn_of(id);
  pools_[entry.pool].ready.insert(turn);
  nodes_[entry.task.planned].ready.insert(turn);
  nodes_[entry.task.planned].backlog += entry.task.weight;
  has_demands_ = has_demands_ || entry.task.demand != Resources{};
}

void Scheduler::release(TaskId id) {
  if (const auto held = running_.extract(id)) {
    const auto& [node, end, grant] = held.mapped();
    host_of(node).give_back(task(id).demand, end, grant);
    ++nodes_[node].free_slots;
    nodes_[node].backlog -= task(id).weight;
    idle_.insert(node);
  }
}

void Scheduler::requeue(TaskId id, const Resources& demand) {
  release(id);
  entries_[id].task.demand = demand;
  enqueue(id);
}

void Scheduler::finish(TaskId id, TaskState state) {
  if (const auto held = running_.find(id);
      held != running_.end() && state == TaskState::succeeded && task(id).weight > 0) {
    now_ = std::max(now_, held->second.end);
  }
  release(id);
  TaskGroup& group = groups_[group_of(id)];
  ++(state == TaskState::succeeded ? group.succeeded
     : state == TaskState::failed  ? group.failed
                                   : group.skipped);
  entries_[id].state = state;
  entries_[id].is_below_failure = state != TaskState::succeeded;
  open_weight_ -= task(id).weight;
  if (const Precedence& rules = task(id).precedence; rules.category_limit > 0) {
    --categories_[{group_of(id), rules.category}].admitted;
  }
  pass_on(id);
  release_final(group);
}

void Scheduler::pass_on(TaskId id) {
  TaskGroup& group = groups_[group_of(id)];
  for (std::vector<TaskId> ended{id}; !ended.empty();) {
    const TaskId parent = ended.back();
    ended.pop_back();
    for (const EntityIndex job : group.graph.children(parent - group.first)) {
      Entry& child = entries_[group.first + job];
      if (child.is_below_failure) {
        continue;
      }
      child.is_below_failure = entries_[parent].is_below_failure;
      if (child.is_below_failure && child.state == TaskState::open) {
        child.state = TaskState::skipped;
        ++group.skipped;
        open_weight_ -= child.task.weight;
      }
      if (child.is_below_failure || --child.open_parents == 0) {
        child.state == TaskState::open ? make_ready(group.first + job)
                                       : ended.push_back(group.first + job);
      }
    }
  }
}

}  // namespace kinplace::app
