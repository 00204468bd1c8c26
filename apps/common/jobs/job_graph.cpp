#include "common/jobs/job_graph.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::app {

JobGraph::JobGraph(Hierarchy hierarchy)
    : hierarchy_(std::move(hierarchy)), families_(hierarchy_.entity_count(), -1) {
  for (FamilyIndex family = 0; family < hierarchy_.family_count() && hierarchy_.parent(family);
       ++family) {
    families_[*hierarchy_.parent(family)] = family;
  }
}

std::vector<EntityIndex> JobGraph::parent_counts() const {
  std::vector<EntityIndex> counts(families_.size());
  for (EntityIndex job = 0; job < std::ssize(counts); ++job) {
    for (const EntityIndex child : children(job)) {
      ++counts[child];
    }
  }
  return counts;
}

std::vector<EntityIndex> JobGraph::parents_first() const {
  std::vector<EntityIndex> parents_left = parent_counts();
  std::vector<EntityIndex> order;
  for (EntityIndex job = 0; job < std::ssize(parents_left); ++job) {
    if (parents_left[job] == 0) {
      order.push_back(job);
    }
  }
  for (std::size_t at = 0; at < order.size(); ++at) {
    for (const EntityIndex child : children(order[at])) {
      if (--parents_left[child] == 0) {
        order.push_back(child);
      }
    }
  }
  return order;
}

std::vector<double> JobGraph::critical_paths(const std::vector<double>& durations) const {
  const std::vector<EntityIndex> order = parents_first();
  std::vector<double> paths = durations;
  for (std::size_t at = order.size(); at-- > 0;) {
    const EntityIndex job = order[at];
    for (const EntityIndex child : children(job)) {
      paths[job] = std::max(paths[job], durations[job] + paths[child]);
    }
  }
  return paths;
}

}  // namespace kinplace::app
