// The rebalancing workload and its scoring. Every rank holds the whole hierarchy for scoring, but
// the rebalancers get only the rank's Share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kinplace/runtime.hpp>

namespace benchmark {

/// The rank of each entity.
using Placement = std::vector<kinplace::NodeId>;

struct Share {
  std::vector<kinplace::EntityId> ids;
  std::vector<double> costs;
  /// The links to parents, in the order of `ids`.
  std::vector<kinplace::Link> parent_links;
  std::vector<bool> has_children;
  std::vector<kinplace::Link> neighbour_links;
};

struct Quality {
  std::int64_t traffic = 0;
  /// The fraction by which the greatest load exceeds the mean.
  double imbalance = 0;
  std::int64_t moved = 0;
};

/// Grows a tree by preferential attachment, so that most families are small and a few are huge.
[[nodiscard]] kinplace::Hierarchy generate_taxonomy(int entities);

/// Returns the weights, trebled for the first 30% of rank 0's entities in depth-first order.
[[nodiscard]] std::vector<double> drifted_costs(const kinplace::Hierarchy& hierarchy,
                                                const Placement& placement);

/// Returns a cost of 3 for the tenth of a graph's vertices that is nearest to `centre`, and else 1.
[[nodiscard]] std::vector<double> costs_with_hot_spot(const kinplace::Hierarchy& graph,
                                                      kinplace::EntityIndex centre);

[[nodiscard]] Share my_share(const kinplace::Hierarchy& hierarchy, const Placement& placement,
                             std::span<const double> costs);

[[nodiscard]] Placement blocks_of_ids(std::int64_t entities);

/// Collective. Assembles the whole placement from each rank's `ids` and their new `ranks`.
[[nodiscard]] Placement gather_placement(int entities, std::span<const kinplace::EntityId> ids,
                                         std::span<const int> ranks);

/// Tells whether the families are a graph's edges, which have no parents.
[[nodiscard]] bool is_graph(const kinplace::Hierarchy& hierarchy);

/// Scores the placement `after`. Traffic counts each family or edge with a weight of 1.
[[nodiscard]] Quality judge(const kinplace::Hierarchy& hierarchy, std::span<const double> costs,
                            const Placement& before, const Placement& after);

}  // namespace benchmark
