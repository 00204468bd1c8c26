#pragma once

#include <span>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// A node, and how many of a family's children it holds.
struct Holder {
  NodeId node = 0;
  EntityIndex children = 0;
};

/// Returns the nodes that hold some of `children`, those that hold most first.
[[nodiscard]] std::vector<Holder> holders_of(std::span<const EntityIndex> children,
                                             const Plan& plan);

/// The traffic between two nodes, summed over both directions, with `first` <= `second`.
struct NodePair {
  NodeId first = 0;
  NodeId second = 0;
  Weight traffic = 0;
};

/// A plan's traffic by pair of nodes. Each node that holds children of a family sends the family's
/// weight to the parent's node or, if there is no parent, to the node that holds most children.
struct Traffic {
  /// Each pair of nodes that has traffic, once, in ascending order. They sum to the plan's traffic.
  std::vector<NodePair> links;
  /// The number of nodes that hold each family's children.
  std::vector<NodeId> holders;
};

[[nodiscard]] Traffic traffic_of(const HierarchyData& data, const Plan& plan);

/// Sums the traffic between and within groups of `size` consecutive nodes.
[[nodiscard]] std::vector<NodePair> between_groups(std::vector<NodePair> links, NodeId size);

}  // namespace kinplace::detail
