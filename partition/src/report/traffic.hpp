#pragma once

#include <span>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// A node and its part of a family.
struct Holder {
  NodeId node = 0;
  EntityIndex children = 0;
};

/// The nodes that hold some of `children`, the one with most first.
[[nodiscard]] std::vector<Holder> holders_of(std::span<const EntityIndex> children,
                                             const Plan& plan);

/// What crosses between two nodes, in both directions. `first` is not above `second`.
struct NodePair {
  NodeId first = 0;
  NodeId second = 0;
  Weight traffic = 0;
};

/// Where a plan's traffic flows. Each node that holds children of a family sends the family's
/// weight to the parent's node, or with no parent to the node that holds most of them.
struct Traffic {
  /// Ascending, each pair once, and none of 0. They add up to the plan's traffic.
  std::vector<NodePair> links;
  /// By family: how many nodes hold its children.
  std::vector<NodeId> holders;
};

[[nodiscard]] Traffic traffic_of(const HierarchyData& data, const Plan& plan);

/// The links between and within groups of `size` consecutive nodes.
[[nodiscard]] std::vector<NodePair> between_groups(std::vector<NodePair> links, NodeId size);

}  // namespace kinplace::detail
