#pragma once

#include <vector>

#include <kinplace/partition/plan.hpp>

namespace kinplace::app {

/// The nodes that each job may run on instead of its planned node, wherever the other jobs run.
/// Jobs with the same eligible nodes form a pool.
struct Eligibility {
  static constexpr int tied = -1;

  int pool_count = 0;
  std::vector<int> pool_of{};  ///< Each job's pool, or `tied` if it cannot leave its planned node.
  std::vector<std::vector<int>> pools_of_node{};
};

/// Builds the pools for a `plan` that meets the constraints. A pin to a node, `together`, and
/// `memory` (if any node limits it) tie a job. A pin to a host and `apart` keep it on its host.
[[nodiscard]] Eligibility find_eligibility(const Hierarchy& hierarchy, const Machine& machine,
                                           const Plan& plan);

}  // namespace kinplace::app
