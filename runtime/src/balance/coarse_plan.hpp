#pragma once

#include <span>
#include <vector>

#include "balance/contraction.hpp"

namespace kinplace::detail {

/// The total work is scaled to this many units, to give the planner integer weights.
inline constexpr double work_units = 1e12;
/// The number of entity moves that are worth making to save one partial result of traffic.
inline constexpr double moves_per_partial = 100;

struct CoarsePlan {
  std::vector<NodeId> ranks{};  ///< The new rank of each cluster.
  /// The number of entity moves that pay for themselves by reducing traffic.
  Index paid_moves = 0;
  std::vector<std::int32_t> nets{};  ///< The clusters' hyperedges, from nets_between().
};

/// Collective. Assigns the clusters to ranks, whose speeds are in `speeds`. Rank 0 plans a
/// hypergraph with a net for each set of clusters that families or neighbour links join, and
/// broadcasts the ranks.
[[nodiscard]] CoarsePlan plan_clusters(const DistributionData& data, const Contraction& contraction,
                                       std::span<const double> speeds, double imbalance);

}  // namespace kinplace::detail
