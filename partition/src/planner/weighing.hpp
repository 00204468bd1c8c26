#pragma once

#include <kinplace/partition/plan.hpp>

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// A hierarchy's weights as the planner balances them.
///
/// Several weights become columns. Each is multiplied by a whole number, together with its limits,
/// so that all have about the same total and overloads in them can be compared. Their mean is the
/// main weight, and the limits of the columns imply its limits.
struct Weighing {
  VertexData entities;
  /// The goal has the limits and any least loads.
  Goal goal;
};

/// Weights that are zero throughout are left out, unless all are.
[[nodiscard]] Weighing weigh(Columns columns, NodeLimits limits);

[[nodiscard]] Weighing weigh(const HierarchyData& data, const Machine& machine,
                             const PlanOptions& options);

}  // namespace kinplace::detail
