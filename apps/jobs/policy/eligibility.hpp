#pragma once

#include <vector>

#include <kinplace/partition/plan.hpp>

#include "jobs/policy/scheduler.hpp"

namespace kinplace::app {

/// The nodes that each job may run on, wherever the other jobs run.
struct Eligibility {
  std::vector<NodeSet> node_sets{};
  /// The index of each job's set.
  std::vector<int> set_of{};
};

/// Finds the nodes for a `plan` that meets the constraints. A pin to a node and `together` tie a
/// job to its planned node. A pin to a host and `apart` keep it on its planned host.
[[nodiscard]] Eligibility find_eligibility(const Hierarchy& hierarchy, const Machine& machine,
                                           const Plan& plan);

}  // namespace kinplace::app
