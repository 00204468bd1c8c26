// Updates a plan after weights, entities or nodes have changed, while moving few entities. This
// moves at most a tenth of the weight:
//
//   OldPlan old = read_old_plan("plan.csv", hierarchy, machine);
//   Plan plan = replan(hierarchy, machine, old, {}, /*max_moved=*/0.1);
//   double moved = count_moves(hierarchy, old, plan).fraction;
#pragma once

#include <vector>

#include <kinplace/partition/score.hpp>

namespace kinplace {

/// The previous node of each entity, numbered as in the current machine.
struct OldPlan {
  /// Marks an entity that the old plan does not have. Placing it does not count as a move.
  static constexpr NodeId new_entity = -1;
  /// Marks an entity whose node no longer exists, so that it has to move.
  static constexpr NodeId lost_node = -2;

  std::vector<NodeId> node_of{};  ///< The previous node of each entity, or one of the two marks.
};

/// Plans like make_plan, but moves few entities away from their old nodes, and never more than the
/// fraction `max_moved` of the total weight. Throws InputError or ConflictError.
[[nodiscard]] Plan replan(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old,
                          const PlanOptions& options = {}, double max_moved = 1);

/// The number and the (first) weight of the entities that changed node between two plans.
struct Moves {
  EntityIndex entities = 0;
  Decimal weight{};
  /// The moved weight as a fraction of the hierarchy's total weight.
  double fraction = 0;
};

/// Counts the moves from `old` to `plan`. Throws InputError unless each has one node per entity.
[[nodiscard]] Moves count_moves(const Hierarchy& hierarchy, const OldPlan& old, const Plan& plan);

}  // namespace kinplace
