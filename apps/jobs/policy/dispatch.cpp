// The part of Scheduler that chooses which ready tasks start, and on which nodes.
#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <utility>

#include "jobs/policy/scheduler.hpp"

namespace kinplace::app {

std::vector<TaskStart> Scheduler::dispatch() {
  admit_from_categories();
  if (has_demands_) {
    for (HostState& host : hosts_) {
      host.reservations.clear();
    }
  } else {
    start_in_turn(true);
    for (const NodeId node : std::vector(idle_.begin(), idle_.end())) {
      while (nodes_[node].free_slots > 0 && !nodes_[node].ready.empty()) {
        start(std::get<TaskId>(*nodes_[node].ready.begin()), node);
      }
    }
  }
  start_in_turn(false);
  return std::exchange(starts_, {});
}

void Scheduler::start_in_turn(bool only_urgent) {
  constexpr int most_misses = 32;
  // The next task to try in each pool, with the count of that pool's tasks that could not start.
  using Head = std::pair<Turn, int>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (const Pool& pool : pools_) {
    if (!pool.ready.empty()) {
      heads.emplace(*pool.ready.begin(), 0);
    }
  }
  while (!heads.empty() && !idle_.empty()) {
    auto [turn, misses] = heads.top();
    heads.pop();
    const TaskId id = std::get<TaskId>(turn);
    if (only_urgent && !is_urgent(id)) {
      return;
    }
    const Pool& pool = pools_[entries_[id].pool];
    if (const std::optional<NodeId> node = choose_node(id)) {
      start(id, *node);
    } else if (misses++ == 0 && has_demands_) {
      reserve(id);
    }
    const bool is_tied_up = pool.nodes.size() == 1 && !idle_.contains(pool.nodes[0]);
    if (const auto next = pool.ready.upper_bound(turn);
        next != pool.ready.end() && misses < most_misses && !is_tied_up) {
      heads.emplace(*next, misses);
    }
  }
}

// A critical path longer than a slot's share of the remaining work sets the makespan.
bool Scheduler::is_urgent(TaskId id) const {
  return task(id).precedence.priority > *lowest_priority_ ||
         entries_[id].path > open_weight_ / static_cast<double>(nodes_.size() * cluster_.slots);
}

// A slower node does not take a task that its planned node would finish sooner.
bool Scheduler::gains_from(TaskId id, NodeId node) const {
  const NodeId planned = task(id).planned;
  const double speed = cluster_.nodes[node].speed;
  const double planned_speed = cluster_.nodes[planned].speed;
  const double at_once =
      std::min<double>(cluster_.slots, 1 / host_of(planned).dominant_share(task(id).demand));
  return speed >= planned_speed ||
         task(id).weight / speed <= nodes_[planned].backlog / (planned_speed * at_once);
}

// A task with no weight may take any time, so it never fills the gap before a reservation.
double Scheduler::end_on(TaskId id, NodeId node) const {
  return task(id).weight > 0 ? now_ + task(id).weight / cluster_.nodes[node].speed : HUGE_VAL;
}

std::optional<NodeId> Scheduler::choose_node(TaskId id) const {
  const auto has_room = [&](NodeId node) {
    return nodes_[node].free_slots > 0 && host_of(node).admits(task(id).demand, end_on(id, node));
  };
  if (has_room(task(id).planned)) {
    return task(id).planned;
  }
  // Nodes with no work of their own get the first chance.
  const auto rating = [this](NodeId node) {
    return std::tuple(nodes_[node].ready.empty(), cluster_.nodes[node].speed,
                      nodes_[node].free_slots);
  };
  const NodeSet& allowed = pools_[entries_[id].pool].nodes;
  std::optional<NodeId> best;
  const auto consider = [&](NodeId node) {
    if ((!best || rating(node) > rating(*best)) && has_room(node) && gains_from(id, node) &&
        std::ranges::binary_search(allowed, node)) {
      best = node;
    }
  };
  if (allowed.size() < idle_.size()) {
    std::ranges::for_each(allowed, consider);
  } else {
    std::ranges::for_each(idle_, consider);
  }
  return best;
}

void Scheduler::reserve(TaskId id) {
  NodeId best = task(id).planned;
  HostState::Reservation earliest = host_of(best).earliest_room(task(id).demand, now_);
  for (const NodeId node : pools_[entries_[id].pool].hosts) {
    const HostState::Reservation room = host_of(node).earliest_room(task(id).demand, now_);
    if (room.time < earliest.time && gains_from(id, node)) {
      best = node;
      earliest = room;
    }
  }
  // A task that only gives way to an earlier one claims nothing until that has started.
  if (host_of(best).has_room(task(id).demand) && !host_of(best).reservations.empty()) {
    return;
  }
  // Nothing may slip ahead of a task that waits for one of unknown length.
  earliest.time = std::isinf(earliest.time) ? now_ : earliest.time;
  host_of(best).reservations.push_back(earliest);
}

void Scheduler::start(TaskId id, NodeId node) {
  const Task& own = task(id);
  const Turn turn = turn_of(id);
  pools_[entries_[id].pool].ready.erase(turn);
  nodes_[own.planned].ready.erase(turn);
  nodes_[own.planned].backlog -= own.weight;
  NodeState& state = nodes_[node];
  state.backlog += own.weight;
  if (--state.free_slots == 0) {
    idle_.erase(node);
  }
  const double end = end_on(id, node);
  Grant grant = host_of(node).take(own.demand, end, state.first_slot);
  starts_.push_back({id, node, grant});
  running_.emplace(id, Running{node, end, std::move(grant)});
}

}  // namespace kinplace::app
