#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>

#include <fmt/format.h>

#include "export/request.hpp"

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

/// For each entity, the children that must wait for it. It is empty unless the entities are jobs.
using Waiting = std::vector<std::span<const EntityIndex>>;

Waiting who_waits(const ExportRequest& request) {
  const Hierarchy& hierarchy = request.hierarchy;
  Waiting waiting(hierarchy.entity_count());
  const FamilyIndex families = request.jobs.empty() ? 0 : hierarchy.family_count();
  for (FamilyIndex family = 0; family < families; ++family) {
    if (const auto parent = hierarchy.parent(family)) {
      waiting[*parent] = hierarchy.children(family);
    }
  }
  return waiting;
}

std::vector<EntityIndex> parents_first(const Waiting& waiting) {
  std::vector<EntityIndex> parents_left(waiting.size());
  for (const auto children : waiting) {
    for (const EntityIndex child : children) {
      ++parents_left[child];
    }
  }
  std::vector<EntityIndex> order;
  for (EntityIndex entity = 0; entity < std::ssize(waiting); ++entity) {
    if (parents_left[entity] == 0) {
      order.push_back(entity);
    }
  }
  for (std::size_t at = 0; at < order.size(); ++at) {
    for (const EntityIndex child : waiting[order[at]]) {
      if (--parents_left[child] == 0) {
        order.push_back(child);
      }
    }
  }
  return order;
}

/// Returns the entities by falling critical path length, with parents still before children.
std::vector<EntityIndex> critical_first(const Waiting& waiting,
                                        const std::vector<double>& durations) {
  std::vector<EntityIndex> order = parents_first(waiting);
  std::vector<double> chain = durations;
  for (std::size_t at = order.size(); at-- > 0;) {
    const EntityIndex entity = order[at];
    for (const EntityIndex child : waiting[entity]) {
      chain[entity] = std::max(chain[entity], durations[entity] + chain[child]);
    }
  }
  std::ranges::stable_sort(order, std::greater{},
                           [&](EntityIndex entity) { return chain[entity]; });
  return order;
}

/// Returns the makespan if every node runs its planned entities one at a time.
double schedule_length(const ExportRequest& request) {
  const std::vector<double> durations = planned_durations(request);
  const Waiting waiting = who_waits(request);
  std::vector<double> ready(durations.size());
  std::vector<double> node_free(request.machine.node_count());
  for (const EntityIndex entity : critical_first(waiting, durations)) {
    double& end = node_free[request.plan.node_of[entity]];
    end = std::max(end, ready[entity]) + durations[entity];
    for (const EntityIndex child : waiting[entity]) {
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
