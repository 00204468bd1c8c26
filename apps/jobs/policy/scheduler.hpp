// Decides which job runs where and when. It is a list scheduler with backfilling, after Lifka's
// EASY scheduler. It has no clock and starts nothing itself, so it can also be simulated.
//
// A task is ready once its parents have succeeded. Ready tasks take turns by priority, then by
// critical path, then by size. A task starts on its planned node if that has room, and otherwise on
// the fastest node that it may use. One that has to wait reserves the host that is expected to have
// room first, going by the weights. Later tasks start there only if they do not delay it, so large
// tasks do not starve. As long as no task asks for resources, a node also prefers the tasks planned
// for it to all but urgent ones.
//
// Tasks of like size that may use the same nodes wait in one pool, of which a dispatch tries only
// the first few. So its cost grows with the pools and nodes, but hardly with the tasks.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "common/jobs/job_graph.hpp"
#include "jobs/policy/hosts.hpp"
#include "jobs/policy/precedence.hpp"

namespace kinplace::app {

/// A task's number. Tasks are numbered from 0, in the order in which they were added.
using TaskId = std::int32_t;
/// Nodes in ascending order.
using NodeSet = std::vector<NodeId>;

struct Task {
  double weight = 1;
  Resources demand{};
  Precedence precedence{};
  NodeId planned = 0;
  /// The index of the set of nodes that the task may use.
  int node_set = 0;
  /// Whether it has succeeded already. Its children then wait only for its own open ancestors.
  bool is_done = false;
};

enum class TaskState : char { open, succeeded, failed, skipped };

struct TaskStart {
  TaskId task = 0;
  NodeId node = 0;
  Grant grant{};
};

/// Tasks that were added together, and how many of them have ended in each way.
struct TaskGroup {
  JobGraph graph;
  TaskId first = 0;
  TaskId count = 0;
  TaskId succeeded = 0;
  TaskId failed = 0;
  TaskId skipped = 0;
  /// Its final task, while that waits for the others.
  std::optional<TaskId> waiting_final{};

  [[nodiscard]] TaskId open_count() const { return count - succeeded - failed - skipped; }
  [[nodiscard]] bool is_over() const { return open_count() == 0; }
};

class Scheduler {
 public:
  Scheduler(Cluster cluster, std::vector<NodeSet> node_sets);

  /// Tells whether some node of the set is on a host that is large enough.
  [[nodiscard]] bool can_hold(int node_set, const Resources& demand) const;

  /// Adds a task for each job of `graph`, which its nodes must be able to hold. If they do the work
  /// of an `owner`, their critical paths continue with that task's.
  void add(JobGraph graph, std::span<const Task> tasks, std::optional<TaskId> owner = {});

  /// Returns the tasks that start now. Each holds a slot and its resources until it is released.
  [[nodiscard]] std::vector<TaskStart> dispatch();
  /// Frees what the task holds, if anything. It stays open.
  void release(TaskId id);
  /// Releases the task, and lets it wait for a start with a new demand.
  void requeue(TaskId id, const Resources& demand);
  /// Releases and ends the task. Unless it has succeeded, its descendants are skipped.
  void finish(TaskId id, TaskState state);

  [[nodiscard]] const Task& task(TaskId id) const { return entries_[id].task; }
  [[nodiscard]] TaskState state(TaskId id) const { return entries_[id].state; }
  /// Returns the weight of the longest chain of open tasks that the task started with.
  [[nodiscard]] double critical_path(TaskId id) const { return entries_[id].path; }
  /// Returns the number of the add() that made the task, from 0.
  [[nodiscard]] int group_of(TaskId id) const { return entries_[id].group; }
  [[nodiscard]] const TaskGroup& group(int number) const { return groups_[number]; }

 private:
  /// A ready task's place in line: its negated priority, critical path and size, and its id.
  using Turn = std::tuple<double, double, double, TaskId>;

  struct Entry {
    Task task;
    double path = 0;
    int group = 0;
    int pool = 0;
    EntityIndex open_parents = 0;
    TaskState state = TaskState::open;
    bool is_below_failure = false;
  };
  struct Pool {
    NodeSet nodes{};
    /// One of those nodes on each of their hosts.
    NodeSet hosts{};
    std::set<Turn> ready{};
  };
  struct NodeState {
    /// The number of the node's first slot among those of its host.
    int first_slot = 0;
    int free_slots = 0;
    /// The weight of its running tasks, and of the ready ones that are planned for it.
    double backlog = 0;
    std::set<Turn> ready{};
  };
  /// The ready tasks of a category wait here, and only so many at a time go on to the pools.
  struct Category {
    int admitted = 0;
    std::set<Turn> waiting{};
  };
  struct Running {
    NodeId node;
    double end;
    Grant grant;
  };

  [[nodiscard]] HostState& host_of(NodeId node) { return hosts_[cluster_.nodes[node].host]; }
  [[nodiscard]] const HostState& host_of(NodeId node) const {
    return hosts_[cluster_.nodes[node].host];
  }
  [[nodiscard]] Turn turn_of(TaskId id) const;
  void join_pool(TaskId id);
  void enqueue(TaskId id);
  void make_ready(TaskId id);
  void admit_from_categories();
  void release_final(TaskGroup& group);
  /// Tells the task's descendants that it has ended.
  void pass_on(TaskId id);

  void start_in_turn(bool only_urgent);
  [[nodiscard]] bool is_urgent(TaskId id) const;
  [[nodiscard]] bool gains_from(TaskId id, NodeId node) const;
  [[nodiscard]] double end_on(TaskId id, NodeId node) const;
  [[nodiscard]] std::optional<NodeId> choose_node(TaskId id) const;
  void reserve(TaskId id);
  void start(TaskId id, NodeId node);

  Cluster cluster_;
  std::vector<NodeSet> node_sets_;
  std::vector<HostState> hosts_;
  /// The distinct sizes of the hosts.
  std::set<Resources> sizes_;
  std::vector<NodeState> nodes_;
  std::set<NodeId> idle_;

  std::vector<TaskGroup> groups_;
  std::vector<Entry> entries_;
  std::vector<Pool> pools_;
  /// The pool for each set of nodes and rounded demand, and the count of host sizes that hold it.
  std::map<std::tuple<int, Resources, std::ptrdiff_t>, int> pool_for_;
  /// The categories, by their groups and numbers.
  std::map<std::pair<int, int>, Category> categories_;
  std::map<TaskId, Running> running_;
  std::vector<TaskStart> starts_;

  /// The time in units of weight, as far as the tasks that have succeeded show it.
  double now_ = 0;
  double open_weight_ = 0;
  std::optional<int> lowest_priority_;
  bool has_demands_ = false;
};

}  // namespace kinplace::app
