#pragma once

#include <span>
#include <vector>

#include "balance/coarse_plan.hpp"

namespace kinplace::detail {

struct BorderTask {
  std::span<const double> work;    ///< By row.
  std::span<const double> speeds;  ///< By rank.
  double imbalance = 0;
  /// Rank 0 gets no more vertices than this, and one for each rank.
  Index most_vertices = 0;
};

struct FinePlan {
  std::vector<NodeId> ranks{};  ///< By row.
  Index paid_moves = 0;
};

/// Collective. Opens the clusters in a band along the plan's borders, down to the finest level that
/// rank 0 has room for, and lets it refine those; the rest of each rank is one vertex. This repeats
/// with ever narrower bands. Traffic never rises, and no load goes beyond its limit or rises there.
[[nodiscard]] FinePlan refine_borders(const DistributionData& data, const BorderTask& task,
                                      Contraction contraction, CoarsePlan plan);

}  // namespace kinplace::detail
