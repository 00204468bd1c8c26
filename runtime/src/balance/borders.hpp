#pragma once

#include <span>
#include <vector>

#include "balance/coarse_plan.hpp"

namespace kinplace::detail {

struct BorderTask {
  std::span<const double> work;    ///< The work of each of this rank's entities.
  std::span<const double> speeds;  ///< The speed of each rank.
  double imbalance = 0;
  /// The most vertices that rank 0 refines, not counting the one that stands for each rank.
  Index most_vertices = 0;
};

struct FinePlan {
  std::vector<NodeId> ranks{};  ///< The new rank of each of this rank's entities.
  Index paid_moves = 0;
};

/// Collective. Expands the clusters in a band around the plan's cut to the finest level that rank 0
/// has room for, and refines them there, with the rest of each rank as one vertex. It repeats with
/// narrower bands. Traffic never rises, and no load passes its limit or, if past it, rises.
[[nodiscard]] FinePlan refine_borders(const DistributionData& data, const BorderTask& task,
                                      Contraction contraction, CoarsePlan plan);

}  // namespace kinplace::detail
