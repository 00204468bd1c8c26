#pragma once

#include <span>
#include <vector>

#include "balance/contraction.hpp"

namespace kinplace::detail {

/// All the work, as a weight for the planner.
inline constexpr double work_units = 1e12;
/// How many moves of entities one partial less of traffic is worth.
inline constexpr double moves_per_partial = 100;

struct CoarsePlan {
  std::vector<NodeId> ranks{};  ///< By cluster.
  /// So many of its moves of entities serve less traffic, and are worth it.
  Index paid_moves = 0;
  std::vector<std::int32_t> nets{};  ///< As nets_between() gives them.
};

/// Collective, with one result on all ranks. Rank 0 plans a hierarchy of the clusters,
/// in which a family stands for all the families and neighbour links that join the same ones.
/// `speeds` has each rank's.
[[nodiscard]] CoarsePlan plan_clusters(const DistributionData& data, const Contraction& contraction,
                                       std::span<const double> speeds, double imbalance);

}  // namespace kinplace::detail
