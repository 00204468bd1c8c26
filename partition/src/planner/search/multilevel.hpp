// The multilevel driver. A cycle coarsens the hypergraph, takes or makes a start on the coarsest
// level, and then repairs and refines it on each finer level. Constraints, old plans and several
// weights are data of the vertices and the goal, which every phase reads.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// Runs a cycle that makes its own start, by deep multilevel partitioning. Runs with different
/// numbers coarsen in different ways. The hypergraph has no rules.
[[nodiscard]] Candidate partition_multilevel(const Hypergraph& graph, const Goal& goal,
                                             const Phases& phases, int run, Random& random);

/// A cycle from a known assignment, which papers call a V-cycle.
struct VCycle {
  /// No cluster spans two regions, and no region spans two nodes of the start.
  std::vector<std::int32_t> regions;
  /// The coarsest level has about this many vertices for each node.
  int vertices_per_node = 8;
  /// If it is set, the start may be far from the goal. The first levels are then made by peeling,
  /// and a coarse level leaves to finer ones the repairs that they would make better.
  std::optional<Deferral> deferral{};
};

[[nodiscard]] Candidate run_v_cycle(const Hypergraph& graph, const Goal& goal,
                                    const Assignment& start, VCycle cycle, const Phases& phases,
                                    Random& random);

/// Returns a region for each pair of values that the two arrays have at some index.
[[nodiscard]] std::vector<std::int32_t> overlay(std::span<const std::int32_t> first,
                                                std::span<const std::int32_t> second);

}  // namespace kinplace::detail
