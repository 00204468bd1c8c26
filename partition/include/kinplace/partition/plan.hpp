// Makes a plan, which assigns each entity to a node so that loads are balanced and few families are
// split between nodes.
//
//   Plan plan = make_plan(hierarchy, Machine::uniform(8), {.imbalance = 0.02});
//   NodeId node = plan.node_of[entity];
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>
#include <kinplace/partition/machine.hpp>

namespace kinplace {

enum class Objective {
  siblings,  ///< Minimises splits first and then strays. score.hpp defines both.
  traffic,   ///< Minimises the sum of splits and strays.
};

enum class Effort { fast, standard, best };

struct PlanOptions {
  Objective objective = Objective::siblings;
  /// The load of a node is limited to floor((1 + imbalance) * ceil(its share of the weight)). The
  /// value counts as the shortest decimal that reads back to it, so 0.03 is exactly 3/100.
  double imbalance = 0.03;
  Effort effort = Effort::standard;
  std::uint64_t seed = 0;
  /// The thread count, or 0 for every core the process may use. The plan does not depend on it.
  int threads = 0;
  /// Every node gets at least this fraction of its share of each weight, rounded down.
  double min_load = 0;
  /// Whether the entities that a node gets from one connected component must be connected. Two
  /// entities are adjacent if they are in one family, whose parent counts as a member.
  bool connected = false;
};

/// An assignment of every entity to a node.
struct Plan {
  std::vector<NodeId> node_of{};  ///< The node of each entity, indexed by EntityIndex.
  /// The machine that the plan was made or read for. A Distribution needs it to keep the
  /// hierarchy's constraints when it rebalances.
  std::optional<Machine> machine{};
};

/// Places every entity. In order of priority, the plan meets the hard constraints, keeps nodes
/// within their load limits, leaves no node empty, minimises the objective (between hosts first),
/// and evens out the loads. The same arguments give the same plan. Throws InputError for an option
/// out of range, and ConflictError if it cannot meet the hard constraints.
[[nodiscard]] Plan make_plan(const Hierarchy& hierarchy, const Machine& machine,
                             const PlanOptions& options = {});

}  // namespace kinplace
