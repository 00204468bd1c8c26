#pragma once

#include <vector>

#include <kinplace/partition/score.hpp>

namespace kinplace {

/// Where the entities of a hierarchy were, in terms of today's machine.
struct OldPlan {
  /// An entity that the old plan does not know. Placing it is no move.
  static constexpr NodeId new_entity = -1;
  /// An entity whose node is gone. It has to move.
  static constexpr NodeId lost_node = -2;

  std::vector<NodeId> node_of{};  ///< By EntityIndex.
};

/// As make_plan, but moves few entities away from their old nodes, and never more than the
/// fraction `max_moved` of the total weight. Throws InputError or ConflictError.
[[nodiscard]] Plan replan(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old,
                          const PlanOptions& options = {}, double max_moved = 1);

/// What is on another node than before.
struct Moves {
  EntityIndex entities = 0;
  Decimal weight{};
  /// Of the hierarchy's total weight.
  double fraction = 0;
};

/// Throws InputError unless both plans have a node for every entity.
[[nodiscard]] Moves count_moves(const Hierarchy& hierarchy, const OldPlan& old, const Plan& plan);

}  // namespace kinplace
