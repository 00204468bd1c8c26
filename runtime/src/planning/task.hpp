// Multilevel planning across ranks. The ranks coarsen the hierarchy together until a small core is
// left, the serial planner plans that core, and the ranks refine that plan on each finer
// level. The outline is that of Sanders and Seemaier's Distributed Deep Multilevel Graph
// Partitioning, but clusters may span ranks, so the order of the input does not matter. Apart from
// the core, a rank's time and memory follow its share of the links.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "partition/planner_steps.hpp"
#include "runtime/block_data.hpp"

namespace kinplace::detail {

struct PlanningTask {
  const DistributedHierarchy& hierarchy;
  const Machine& machine;
  /// Its threads are this rank's own, and not 0.
  PlanOptions options;
  const OldPlan* old = nullptr;
  double max_moved = 1;
  /// What each own entity's move counts as, if not its first weight.
  std::optional<std::span<const Weight>> move_weights{};
  /// A hypergraph's core has about this many vertices, or more where there are many nodes.
  Index core_size = 1 << 16;
  /// A node for each own entity, if the task is only to refine that plan on the finest level.
  const std::vector<NodeId>* start = nullptr;

  const BlockData& blocks = hierarchy.data();

  [[nodiscard]] bool is_like_a_graph() const {
    return blocks.link_count == 2 * blocks.family_count;
  }
};

/// Collective. Returns a node for each own entity. Throws InputError or ConflictError. A conflict
/// is one between clusters, so it proves nothing about the entities.
[[nodiscard]] std::vector<NodeId> plan_across_ranks(const PlanningTask& task);

/// Collective. Plans across ranks, settles a conflict on the entities themselves where one rank can
/// hold them, and verifies the hard constraints.
[[nodiscard]] Plan plan_and_verify(const PlanningTask& task);

}  // namespace kinplace::detail
