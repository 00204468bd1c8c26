// Measures any plan: its communication cost, its balance and whether it meets the constraints.
//
//   Score score = score_plan(hierarchy, machine, plan);
//   std::cout << score.splits.to_string() << (score.optimal ? " splits, optimal" : " splits");
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/plan.hpp>

namespace kinplace {

/// An exact decimal number in the user's own units. Its value is `digits` / 10^`places`.
struct Decimal {
  std::int64_t digits = 0;
  int places = 0;

  [[nodiscard]] double to_double() const;
  /// Returns every digit, with no exponent and no trailing zeros after the point.
  [[nodiscard]] std::string to_string() const;
};

/// How a plan spreads one of the entities' weights over the nodes.
struct Balance {
  std::string name{};
  /// The load and the load limit of the node that is fullest relative to its share.
  Decimal max_load{};
  Decimal limit{};
  /// The load of the lightest node.
  Decimal min_load{};
  /// The number of nodes that are over their limits.
  NodeId overloaded_nodes = 0;
  /// The number of nodes that have less than PlanOptions::min_load asks for.
  NodeId underloaded_nodes = 0;
};

/// The costs and the balance of a plan. A family is the children of one parent, or a hyperedge.
struct Score {
  /// The sum over all families of weight * (number of nodes that hold its children - 1).
  Decimal splits{};
  /// The total weight of the families whose parent is on a node with none of its children.
  Decimal strays{};
  /// The sum of splits and strays.
  Decimal traffic{};
  /// A lower bound on the splits (for Objective::traffic, on the traffic) of every plan within the
  /// load limits. It is absent if this plan misses the limits.
  std::optional<Decimal> lower_bound{};
  /// Whether the plan's cost equals the lower bound, and its nodes are connected if they must be.
  bool optimal = false;
  /// The load and the load limit of the node that is fullest relative to its share. They concern
  /// the first weight, as `min_load` does.
  Decimal max_load{};
  Decimal limit{};
  NodeId empty_nodes = 0;
  /// Whether every node is within its limit and has its least load, for every weight.
  bool balanced = true;
  /// A sentence for the user on why the plan is not balanced. It is empty for a balanced plan.
  std::string imbalance_cause{};
  /// The splits and the traffic between hosts. They are absent unless some nodes share a host.
  std::optional<Decimal> host_splits{};
  std::optional<Decimal> host_traffic{};
  /// A sentence that names a broken hard constraint. It is empty if all of them hold.
  std::string broken_constraint{};
  /// The load of the lightest node.
  Decimal min_load{};
  /// The balance of each weight, in the hierarchy's order.
  std::vector<Balance> loads{};
  /// The number of nodes that are not connected. It is absent unless PlanOptions::connected is set.
  std::optional<NodeId> disconnected_nodes{};
  /// A sentence that names such a node. It is empty if there is none.
  std::string disconnection{};
  /// Whether the gap to `lower_bound` says little about the plan. That is so if the bound is under
  /// a quarter of the cost, and comes from a method that is known to be weak on this input.
  bool bound_is_loose = false;
};

/// Scores any plan under `options`, of which it ignores the seed. Effort::best gives a far better
/// lower bound where families overlap, and takes much longer. Throws InputError if the plan does
/// not give every entity one of the machine's nodes.
[[nodiscard]] Score score_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                               const PlanOptions& options = {});

}  // namespace kinplace
