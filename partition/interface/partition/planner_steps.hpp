// The steps of planning and scoring that the runtime runs on one rank when it plans across ranks.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/replan.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// An array for each of several weights.
using Columns = std::vector<std::vector<Weight>>;

/// What each node may hold.
struct NodeLimits {
  /// The load limits, for each weight.
  Columns most{};
  /// The least loads, for each weight. It is empty if there are none.
  Columns least{};
  std::vector<Weight> memory{};
  /// The host of each node. It is empty if each node is its own host.
  std::vector<std::int32_t> hosts{};
};

/// Returns the limits for weights with these totals. Throws InputError for an option out of range.
[[nodiscard]] NodeLimits limits_of(std::span<const Weight> totals, const Machine& machine,
                                   const PlanOptions& options);

/// Returns the weight that the fraction `max_moved` lets move. Throws InputError unless it is from
/// 0 to 1.
[[nodiscard]] Weight most_moved_of(Weight total, double max_moved);

/// Plans as replan does, but measures each entity's move by `move_weights`. Those should have about
/// the same sum as the first weight.
[[nodiscard]] Plan replan_by(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old,
                             const PlanOptions& options, double max_moved,
                             std::span<const Weight> move_weights);

/// Moving a hundredth of the weight must save this many hundredths of a plan's cost.
inline constexpr double reluctance_to_move = 4;

/// A part of a placed hypergraph. Its first vertices are terminals: vertex i weighs nothing, stays
/// on node i, and stands for all that is on that node outside the band.
struct Band {
  /// The nets, as families with no parent. The entities' arrays are not used.
  HierarchyData nets{};
  std::vector<NodeId> node_of{};
  Columns weights{};
  /// The memory of each vertex, or nothing.
  std::vector<Weight> memory{};
  /// What the band's own vertices may put on each node.
  NodeLimits limits{};

  /// When replanning, each vertex's node in the old plan, and the weight that its move counts as.
  std::vector<NodeId> previous_nodes{};
  std::vector<Weight> move_weights{};
  Weight most_moved = 0;
  double move_price = 0;
};

/// Repairs and refines a band as the multilevel driver does a level, and returns the vertices'
/// nodes. Unless the band is over its limits, the cost between hosts does not rise.
[[nodiscard]] std::vector<NodeId> refine_band(Band band, const PlanOptions& options);

/// Sets the members of `score` that concern loads: `loads`, `max_load`, `limit`, `min_load`,
/// `balanced` and `imbalance_cause`. The plan must be valid. If the nodes' `loads` are given, the
/// hierarchy and plan need hold only the heaviest entities, from which causes are found.
void score_loads(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options, Score& score, const Columns& loads = {});

}  // namespace kinplace::detail
