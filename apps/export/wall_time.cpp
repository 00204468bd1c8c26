#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "common/jobs/job_graph.hpp"
#include "export/batch_parts.hpp"

namespace kinplace::app {
namespace {

/// Returns each entity's duration on its planned node, where a weight of 1 takes 1 on the fastest.
std::vector<double> planned_durations(const ExportRequest& request) {
  std::vector<double> speeds(request.machine.node_count());
  for (NodeId node = 0; node < std::ssize(speeds); ++node) {
    speeds[node] = request.machine.node(node).speed;
  }
  const double fastest = std::ranges::max(speeds);
  std::vector<double> durations(request.hierarchy.entity_count());
  for (EntityIndex entity = 0; entity < std::ssize(durations); ++entity) {
    const double speed = speeds[request.plan.node_of[entity]];
    durations[entity] = request.hierarchy.weight(entity) * fastest / speed;
  }
  return durations;
}

/// Lengthens each job that takes more than a rank's part of its host's cores, memory or GPUs, by
/// the number of ranks that it keeps from working.
void weigh_by_demands(const ExportRequest& request, std::vector<double>& durations) {
  std::map<std::string_view, HostDemand> by_host;
  const std::vector<HostDemand> by_node = demands_by_node(request);
  for (std::size_t node = 0; node < by_node.size(); ++node) {
    by_host[request.hosts[node]].add(by_node[node]);
  }
  for (EntityIndex job = 0; job < std::ssize(durations); ++job) {
    const HostDemand& host = by_host[request.hosts[request.plan.node_of[job]]];
    const auto ranks_for = [&host](std::int64_t part, std::int64_t whole) {
      return static_cast<double>(host.ranks * part) /
             static_cast<double>(std::max({part, whole, std::int64_t{1}}));
    };
    const Resources& demand = request.demands[job];
    durations[job] *=
        std::max({1.0, ranks_for(demand.cpus, host.ranks * std::max(request.cores, 1)),
                  ranks_for(demand.memory >> 20, host.memory), ranks_for(demand.gpus, host.gpus)});
  }
}

/// Returns the makespan if every node runs its planned entities one at a time. Jobs wait for their
/// parents, and go by falling critical path.
double schedule_length(const ExportRequest& request) {
  std::vector<double> durations = planned_durations(request);
  std::vector<double> node_free(request.machine.node_count());
  if (request.jobs.empty()) {
    for (std::size_t entity = 0; entity < durations.size(); ++entity) {
      node_free[request.plan.node_of[entity]] += durations[entity];
    }
    return std::ranges::max(node_free);
  }
  weigh_by_demands(request, durations);
  const JobGraph graph(request.hierarchy);
  const std::vector<double> paths = graph.critical_paths(durations);
  std::vector<EntityIndex> order = graph.parents_first();
  std::ranges::stable_sort(order, std::greater{}, [&](EntityIndex job) { return paths[job]; });
  std::vector<double> ready(durations.size());
  for (const EntityIndex job : order) {
    double& end = node_free[request.plan.node_of[job]];
    end = std::max(end, ready[job]) + durations[job];
    for (const EntityIndex child : graph.children(job)) {
      ready[child] = std::max(ready[child], end);
    }
  }
  return std::ranges::max(node_free);
}

}  // namespace

std::int64_t estimate_wall_seconds(const ExportRequest& request) {
  constexpr double day = 24 * 3600;
  const double per_weight = request.options.seconds_per_weight;
  const double wanted = 1.5 * schedule_length(request) * per_weight + 5 * 60;
  const bool is_unweighted = std::ranges::all_of(
      std::views::iota(0, request.hierarchy.entity_count()),
      [&](EntityIndex entity) { return request.hierarchy.weight(entity) == 1; });
  constexpr const char* advice = "give --time or --seconds-per-weight";
  if (wanted > 7 * day) {
    request.warn(fmt::format("the weights make a wall time of over a week; {}", advice));
  } else if (is_unweighted && per_weight == 1) {
    request.warn(
        fmt::format("with no weights, the wall time counts a second for each entity; {}", advice));
  }
  return 60 * static_cast<std::int64_t>(std::ceil(std::min(365 * day, wanted) / 60));
}

}  // namespace kinplace::app
