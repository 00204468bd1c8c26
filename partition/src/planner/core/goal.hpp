#pragma once

#include <span>
#include <vector>

#include "model/limits.hpp"
#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// What an assignment must meet before its cost counts.
struct Goal {
  std::vector<Weight> limits;  ///< The load limit of each node.
  /// How many nodes must hold a vertex. It is below their number where the vertices are only a
  /// part of the input, and the other parts will fill the remaining nodes.
  NodeId occupied = 0;
  /// The limits of each weight column, where the vertices have columns.
  Columns column_limits{};
  /// The least load of each node, for each column or else for the one weight. It may be empty.
  Columns least{};

  /// The memory of each node. It is empty if no vertex needs memory.
  std::vector<Weight> memory{};
  /// The host of each node, numbered from 0. It is empty if each node is its own host.
  std::vector<std::int32_t> hosts{};
  /// The most weight that may leave the node it had in the old plan.
  Weight most_moved = weight_ceiling;
  /// What a unit of moved weight adds to the cost.
  double move_price = 0;

  [[nodiscard]] std::int32_t host(NodeId node) const { return hosts.empty() ? node : hosts[node]; }
  /// Returns what that much moved weight adds to the cost.
  [[nodiscard]] Weight migration_cost(Weight moved) const;
  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(limits.size()); }
  [[nodiscard]] Weight largest_limit() const;
  /// Returns the goal with all limits raised by `extra`.
  [[nodiscard]] Goal loosened(Weight extra) const;
  /// Returns the weight up to which a vertex finds room however the rest of `total` is placed.
  [[nodiscard]] Weight slack(Weight total) const;
  /// Returns how many nodes, from the first on, it takes to hold `total` and to reach `occupied`.
  [[nodiscard]] NodeId nodes_needed(Weight total) const;
};

/// The rank of an assignment. Smaller is better, and the members are in order of priority.
struct Quality {
  std::int64_t broken = 0;   ///< The broken hard constraints, as RuleTracker counts them.
  Weight overload = 0;       ///< The sum over nodes of the load beyond the limit.
  NodeId missing_nodes = 0;  ///< How many more nodes must hold a vertex.
  Weight shortfall = 0;      ///< The sum over nodes of what they lack for their least loads.
  Weight cost = 0;           ///< The cost of the nets plus the migration cost.
  Weight moved = 0;
  Weight peak = 0;  ///< The greatest load minus limit of any node.

  auto operator<=>(const Quality&) const = default;
  [[nodiscard]] bool meets_goal() const {
    return broken == 0 && overload == 0 && missing_nodes == 0 && shortfall == 0;
  }
};

/// An assignment with its quality.
struct Candidate {
  Assignment node_of;
  Quality quality;

  /// Takes `other` if it is better, or if there is no assignment yet.
  void keep_better(Candidate other);
};

/// Returns the quality of an assignment of bare weights, with no nets or rules.
[[nodiscard]] Quality evaluate(std::span<const Weight> weights, const Goal& goal,
                               const Assignment& node_of);

[[nodiscard]] Candidate evaluate(const Hypergraph& graph, const Goal& goal, Assignment node_of);

}  // namespace kinplace::detail
