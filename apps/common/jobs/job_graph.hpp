#pragma once

#include <span>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::app {

/// A hierarchy seen as jobs, each of which waits for its parents.
class JobGraph {
 public:
  explicit JobGraph(Hierarchy hierarchy);

  [[nodiscard]] std::span<const EntityIndex> children(EntityIndex job) const {
    return families_[job] < 0 ? std::span<const EntityIndex>()
                              : hierarchy_.children(families_[job]);
  }
  [[nodiscard]] std::vector<EntityIndex> parent_counts() const;
  /// Returns all jobs in an order in which each comes after its parents.
  [[nodiscard]] std::vector<EntityIndex> parents_first() const;
  /// Returns each job's critical path: the longest chain from it through its descendants.
  [[nodiscard]] std::vector<double> critical_paths(const std::vector<double>& durations) const;

 private:
  Hierarchy hierarchy_;
  std::vector<FamilyIndex> families_;
};

}  // namespace kinplace::app
