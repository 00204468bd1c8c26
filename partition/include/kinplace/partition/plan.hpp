#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>
#include <kinplace/partition/machine.hpp>

namespace kinplace {

enum class Objective {
  siblings,  ///< Fewest splits, then fewest strays.
  traffic,   ///< Least sum of splits and strays.
};

enum class Effort { fast, standard, best };

struct PlanOptions {
  Objective objective = Objective::siblings;
  /// A node's limit is floor((1 + imbalance) * ceil(share)). The value counts as the shortest
  /// decimal that reads back to it, so 0.03 is exactly 3/100.
  double imbalance = 0.03;
  Effort effort = Effort::standard;
  std::uint64_t seed = 0;
  /// 0 uses every core that the process may run on. The plan does not depend on it.
  int threads = 0;
};

/// A node for every entity.
struct Plan {
  std::vector<NodeId> node_of{};  ///< By EntityIndex.
};

/// Places every entity. In order of priority, the plan meets the hard constraints, keeps nodes
/// within their limits, leaves no node empty, minimises the objective (between hosts first), and is
/// even. The same arguments give the same plan. Throws InputError for an option out of range, and
/// ConflictError.
[[nodiscard]] Plan make_plan(const Hierarchy& hierarchy, const Machine& machine,
                             const PlanOptions& options = {});

}  // namespace kinplace
