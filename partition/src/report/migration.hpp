#pragma once

#include <vector>

#include <kinplace/partition/replan.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// The entities that moved from one node to another. `from` may be OldPlan::lost_node.
struct MovesBetweenNodes {
  NodeId from = 0;
  NodeId to = 0;
  EntityIndex entities = 0;
  Weight weight = 0;
};

struct Migration {
  /// The entities that changed node, in ascending order.
  std::vector<EntityIndex> entities;
  /// Their sums for each pair of nodes, in the order of `from` and `to`.
  std::vector<MovesBetweenNodes> routes;
};

/// Lists what moved between two plans, each of which has a node for every entity.
[[nodiscard]] Migration migration_of(const HierarchyData& data, const OldPlan& old,
                                     const Plan& plan);

}  // namespace kinplace::detail
