#pragma once

#include <span>
#include <vector>

#include "balance/contraction.hpp"

namespace kinplace::detail {

/// Collective. A rank for every cluster, on all ranks. Rank 0 replans a hierarchy of the clusters,
/// in which a family stands for all the families and neighbour links that join the same ones.
/// `speeds` has each rank's.
[[nodiscard]] std::vector<NodeId> plan_clusters(const DistributionData& data,
                                                const Contraction& contraction,
                                                std::span<const double> speeds, double imbalance);

}  // namespace kinplace::detail
