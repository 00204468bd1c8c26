#pragma once

#include <vector>

#include <kinplace/partition/plan.hpp>

namespace kinplace::app {

/// Where jobs may run beside their planned nodes, whatever the other jobs do. The jobs of a pool
/// may run on the same nodes.
struct Eligibility {
  static constexpr int tied = -1;

  int pool_count = 0;
  std::vector<int> pool_of{};  ///< By job.
  std::vector<std::vector<int>> pools_of_node{};
};

/// `plan` meets the constraints. A job is tied by a pin to a node, by `together`, and by `memory`
/// if any node has a limit. A pin to a host and `apart` keep it on its planned host.
[[nodiscard]] Eligibility find_eligibility(const Hierarchy& hierarchy, const Machine& machine,
                                           const Plan& plan);

}  // namespace kinplace::app
