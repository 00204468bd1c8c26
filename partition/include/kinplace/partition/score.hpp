#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <kinplace/partition/plan.hpp>

namespace kinplace {

/// An exact figure in the user's own units: `digits` / 10^`places`.
struct Decimal {
  std::int64_t digits = 0;
  int places = 0;

  [[nodiscard]] double to_double() const;
  /// Every digit, without an exponent or trailing zeros after the point.
  [[nodiscard]] std::string to_string() const;
};

/// How good a plan is.
struct Score {
  /// Sum over families of weight * (nodes that hold its children - 1).
  Decimal splits{};
  /// Sum of the weights of families whose parent's node holds none of its children.
  Decimal strays{};
  /// splits + strays.
  Decimal traffic{};
  /// Splits (for Objective::traffic, traffic) that no plan within the limits can beat. Absent
  /// where this plan misses the limits.
  std::optional<Decimal> lower_bound{};
  /// Whether the plan meets its lower bound.
  bool optimal = false;
  /// Load and limit of the node that is fullest for its share.
  Decimal max_load{};
  Decimal limit{};
  NodeId empty_nodes = 0;
  /// Whether every node is within its limit.
  bool balanced = true;
  /// Where it is not: why, in a sentence for the user.
  std::string imbalance_cause{};
  /// Splits and traffic with hosts in the place of nodes. Absent unless some nodes share a host.
  std::optional<Decimal> host_splits{};
  std::optional<Decimal> host_traffic{};
  /// Empty where every hard constraint holds. Otherwise a sentence that names one that is broken.
  std::string broken_constraint{};
};

/// Scores any plan under the objective and imbalance of `options`. Throws InputError if the plan
/// does not give every entity one of the machine's nodes.
[[nodiscard]] Score score_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                               const PlanOptions& options = {});

}  // namespace kinplace
