// Simulates the scheduler of `jobs`, with no processes. The simulation keeps its own accounts.
#include "jobs/policy/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <string>

#include <gtest/gtest.h>

#include <kinplace/partition/builder.hpp>

namespace kinplace::app {
namespace {

constexpr std::int64_t gibibyte = std::int64_t{1} << 30;

struct Scenario {
  Cluster cluster{};
  std::vector<NodeSet> node_sets{};
  std::vector<Task> tasks{};
  std::vector<std::vector<TaskId>> parents{};
  /// The real run times, which the weights may misstate.
  std::vector<double> seconds{};
  std::set<TaskId> failing{};

  void add_host(Resources size, int nodes, double speed = 1) {
    node_sets.resize(1);
    for (int node = 0; node < nodes; ++node) {
      node_sets[0].push_back(static_cast<NodeId>(cluster.nodes.size()));
      cluster.nodes.push_back({static_cast<int>(cluster.hosts.size()), speed});
    }
    cluster.hosts.push_back({size, std::max(1, size.cpus / (nodes * cluster.slots))});
  }
  TaskId add_task(const Task& task, std::vector<TaskId> above = {}) {
    tasks.push_back(task);
    parents.push_back(std::move(above));
    seconds.push_back(task.weight);
    return static_cast<TaskId>(tasks.size() - 1);
  }
  [[nodiscard]] JobGraph graph() const {
    HierarchyBuilder builder;
    for (TaskId id = 0; id < std::ssize(tasks); ++id) {
      builder.add_entity(std::to_string(id));
      for (const TaskId parent : parents[id]) {
        builder.add_link(id, parent);
      }
    }
    return JobGraph(builder.build());
  }
};

struct SimulatedRun {
  TaskStart start;
  double from = 0;
  double until = 0;
};
using Schedule = std::map<TaskId, SimulatedRun>;

Schedule simulate(const Scenario& scenario) {
  Scheduler scheduler(scenario.cluster, scenario.node_sets);
  scheduler.add(scenario.graph(), scenario.tasks);
  Schedule schedule;
  std::multimap<double, TaskId> by_end;
  for (double now = 0; !scheduler.group(0).is_over();) {
    for (const TaskStart& start : scheduler.dispatch()) {
      const double end =
          now + scenario.seconds[start.task] / scenario.cluster.nodes[start.node].speed;
      EXPECT_TRUE(schedule.try_emplace(start.task, start, now, end).second) << "a second start";
      by_end.emplace(end, start.task);
    }
    if (by_end.empty()) {
      ADD_FAILURE() << "nothing runs, but tasks are open";
      break;
    }
    const auto ended = by_end.extract(by_end.begin());
    now = ended.key();
    scheduler.finish(ended.mapped(), scenario.failing.contains(ended.mapped())
                                         ? TaskState::failed
                                         : TaskState::succeeded);
  }
  return schedule;
}

/// Checks what the tasks hold on the host of `moment`, when that task starts.
void expect_room(const Scenario& scenario, const Schedule& schedule, const SimulatedRun& moment) {
  const Cluster& cluster = scenario.cluster;
  const int host = cluster.nodes[moment.start.node].host;
  const Resources& size = cluster.hosts[host].size;
  std::vector<int> core_users(size.cpus);
  std::vector<int> gpu_users(size.gpus);
  std::int64_t memory = 0;
  int on_node = 0;
  const Precedence& rules = scenario.tasks[moment.start.task].precedence;
  const auto in_category = std::ranges::count_if(schedule, [&](const auto& other) {
    return other.second.from <= moment.from && moment.from < other.second.until &&
           scenario.tasks[other.first].precedence.category == rules.category;
  });
  EXPECT_TRUE(rules.category_limit == 0 || in_category <= rules.category_limit);
  for (const auto& [id, run] : schedule) {
    if (run.from <= moment.from && moment.from < run.until &&
        cluster.nodes[run.start.node].host == host) {
      memory += scenario.tasks[id].demand.memory;
      on_node += run.start.node == moment.start.node ? 1 : 0;
      for (const int core : run.start.grant.cores) {
        core_users.at(core) += run.start.grant.is_shared ? 0 : 1;
      }
      for (const int gpu : run.start.grant.gpus) {
        ++gpu_users.at(gpu);
      }
    }
  }
  EXPECT_LE(memory, size.memory);
  EXPECT_LE(on_node, cluster.slots);
  EXPECT_LE(std::ranges::max(core_users), 1);
  EXPECT_TRUE(std::ranges::all_of(gpu_users, [](int users) { return users <= 1; }));
}

void expect_granted(const Scenario& scenario, const TaskStart& start) {
  const Task& task = scenario.tasks[start.task];
  const Cluster& cluster = scenario.cluster;
  const int host = cluster.nodes[start.node].host;
  const auto slots = std::ranges::count(cluster.nodes, host, &Cluster::Node::host) * cluster.slots;
  EXPECT_EQ(start.grant.is_shared, task.demand.cpus == 0 && slots > cluster.hosts[host].size.cpus);
  EXPECT_FALSE(start.grant.cores.empty());
  if (!start.grant.is_shared) {
    EXPECT_EQ(std::ssize(start.grant.cores),
              task.demand.cpus > 0 ? task.demand.cpus : cluster.hosts[host].share);
  }
  EXPECT_EQ(std::ssize(start.grant.gpus), task.demand.gpus);
  EXPECT_EQ(std::ranges::count(scenario.node_sets[task.node_set], start.node), 1);
}

/// Checks that exactly the open tasks with no failed ancestor ran, each after all its ancestors.
void expect_valid(const Scenario& scenario, const Schedule& schedule) {
  std::vector<double> passed(scenario.tasks.size());
  for (TaskId id = 0; id < std::ssize(passed); ++id) {
    for (const TaskId parent : scenario.parents[id]) {
      passed[id] = std::max(passed[id], passed[parent]);
    }
    ASSERT_EQ(schedule.contains(id), !scenario.tasks[id].is_done && !std::isinf(passed[id])) << id;
    if (schedule.contains(id)) {
      const SimulatedRun& run = schedule.at(id);
      EXPECT_GE(run.from, passed[id]);
      passed[id] = scenario.failing.contains(id) ? HUGE_VAL : run.until;
      expect_granted(scenario, run.start);
      expect_room(scenario, schedule, run);
    }
  }
}

class RandomScenarios {
 public:
  explicit RandomScenarios(unsigned seed) : random_(seed) {}

  /// Returns a priority, and a category that lets as many tasks run at once as its number says.
  Precedence precedence() {
    const int category = std::max(below(8) - 4, 0);
    return {below(8) / 7, category, category};
  }

  /// Returns unequal hosts, and tasks that may be restricted, done, failing or wrongly weighted.
  Scenario untidy() {
    Scenario scenario{.cluster = {.slots = 1 + below(3)}};
    for (int hosts = 1 + below(4); hosts > 0; --hosts) {
      scenario.add_host({1 + below(12), (1 + below(32)) * gibibyte, below(4)}, 1 + below(4),
                        1 + below(3));
    }
    const int nodes = static_cast<int>(scenario.cluster.nodes.size());
    for (NodeId node = 0; node < nodes; ++node) {
      scenario.node_sets.push_back({node});
    }
    const bool has_demands = below(4) > 0;
    for (TaskId id = 0, count = 1 + below(100); id < count; ++id) {
      const NodeId node = below(nodes);
      const Resources size = scenario.cluster.hosts[scenario.cluster.nodes[node].host].size;
      const Resources demand{below(size.cpus + 1), size.memory * below(9) / 8,
                             below(size.gpus + 1)};
      scenario.add_task(
          {static_cast<double>(below(10)), has_demands && below(3) > 0 ? demand : Resources{},
           precedence(), below(nodes), below(4) == 0 ? 1 + node : 0, below(10) == 0},
          some_before(id, below(3), id));
      scenario.seconds[id] = 0.1 + below(100);
      if (below(50) == 0) {
        scenario.failing.insert(id);
      }
    }
    return scenario;
  }

  /// Returns equal hosts with a slot for each core, and tasks that are mostly small but may take a
  /// whole host, with run times from 1 to 100. The links make workflows from deep to wide.
  Scenario mixed() {
    Scenario scenario;
    const int cores = 4 << below(4);
    const Resources size{cores, gibibyte * 4 * cores, 1 << below(3)};
    for (int hosts = 1 + below(6); hosts > 0; --hosts) {
      scenario.add_host(size, cores);
    }
    const int window = 10 << below(6);
    for (TaskId id = 0, count = 100 + below(400); id < count; ++id) {
      const int cpus = below(2) == 0 ? 1 : std::min(cores, 2 << below(below(5) + 1));
      const Resources demand{cpus, std::min(size.memory, gibibyte * cpus * (1 + below(6))),
                             below(8) == 0 ? 1 + below(size.gpus) : 0};
      scenario.add_task({.weight = std::pow(100, below(1000) / 1000.0),
                         .demand = demand,
                         .planned = below(static_cast<int>(scenario.cluster.nodes.size()))},
                        some_before(id, below(4), window));
    }
    return scenario;
  }

 private:
  int below(int end) { return static_cast<int>(random_() % end); }
  std::vector<TaskId> some_before(TaskId id, int count, int window) {
    std::vector<TaskId> tasks(id == 0 ? 0 : count);
    std::ranges::generate(tasks, [&] { return id - 1 - below(std::min(id, window)); });
    return tasks;
  }

  std::mt19937 random_;
};

/// Returns the larger of the critical path and the time for which the scarcest resource is needed.
double least_length(const Scenario& scenario) {
  const Resources& size = scenario.cluster.hosts[0].size;
  const auto hosts = static_cast<double>(scenario.cluster.hosts.size());
  std::vector<double> ends = scenario.seconds;
  std::array<double, 3> needed{};
  for (TaskId id = 0; id < std::ssize(ends); ++id) {
    const double seconds = scenario.seconds[id];
    for (const TaskId parent : scenario.parents[id]) {
      ends[id] = std::max(ends[id], ends[parent] + seconds);
    }
    const Resources& demand = scenario.tasks[id].demand;
    needed[0] += seconds * demand.cpus / size.cpus / hosts;
    needed[1] += seconds * demand.memory / size.memory / hosts;
    needed[2] += seconds * demand.gpus / size.gpus / hosts;
  }
  return std::max(std::ranges::max(ends), std::ranges::max(needed));
}

TEST(Scheduler, NoHostIsOverfullAndEveryTaskRunsOnceAfterItsParents) {
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Scenario scenario = RandomScenarios(seed).untidy();
    expect_valid(scenario, simulate(scenario));
  }
}

TEST(Scheduler, SchedulesAreCloseToTheLowerBound) {
  std::vector<double> ratios;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Scenario scenario = RandomScenarios(seed).mixed();
    const Schedule schedule = simulate(scenario);
    double length = 0;
    for (const auto& [id, run] : schedule) {
      length = std::max(length, run.until);
    }
    ASSERT_EQ(schedule.size(), scenario.tasks.size());
    ratios.push_back(length / least_length(scenario));
  }
  const double mean = std::reduce(ratios.begin(), ratios.end()) / std::ssize(ratios);
  RecordProperty("mean", std::to_string(mean));
  RecordProperty("worst", std::to_string(std::ranges::max(ratios)));
  EXPECT_GE(std::ranges::min(ratios), 1 - 1e-9);
  EXPECT_LE(mean, 1.15);
}

TEST(Scheduler, ALargeTaskWaitsOnlyForThoseThatRunWhenItsTurnComes) {
  for (const double weight : {1.0, 0.0}) {
    Scenario scenario;
    scenario.add_host({4, gibibyte, 0}, 4);
    const TaskId head = scenario.add_task({.weight = 1});
    for (int small = 0; small < 200; ++small) {
      // They never end together, so the host is never empty by chance.
      scenario.seconds[scenario.add_task({.weight = weight, .demand = {.cpus = 1}})] =
          2 + std::sin(small);
    }
    const TaskId large = scenario.add_task({.weight = 1, .demand = {.cpus = 4}}, {head});
    EXPECT_LE(simulate(scenario).at(large).from, 1 + 3);
  }
}

TEST(Scheduler, OnlyATaskThatEndsInTimeFillsTheGapBeforeALargeOne) {
  Scenario scenario;
  scenario.add_host({2, gibibyte, 0}, 2);
  scenario.add_task({.weight = 10, .demand = {.cpus = 1}, .precedence = {.priority = 2}});
  const TaskId large =
      scenario.add_task({.weight = 5, .demand = {.cpus = 2}, .precedence = {.priority = 1}});
  const TaskId slow = scenario.add_task({.weight = 11, .demand = {.cpus = 1}});
  const TaskId quick = scenario.add_task({.weight = 9, .demand = {.cpus = 1}});
  const Schedule schedule = simulate(scenario);
  EXPECT_EQ(schedule.at(quick).from, 0);
  EXPECT_EQ(schedule.at(large).from, 10);
  EXPECT_EQ(schedule.at(slow).from, 15);
}

}  // namespace
}  // namespace kinplace::app
