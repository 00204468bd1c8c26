#pragma once

#include <span>
#include <vector>

#include "balance/clusters.hpp"
#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// A grouping of all ranks' entities into a few clusters, which are numbered from 0.
struct Contraction {
  std::vector<std::int32_t> cluster_of_row{};
  std::vector<Load> loads{};  ///< The load of every cluster, only on rank 0.
  Index cluster_count = 0;
  /// The coarsening maps, from fine to coarse. maps[0] gives the coarse vertex of each entity, and
  /// maps[i] that of each vertex which this rank owns on the level before.
  std::vector<std::vector<Place>> maps{};
};

/// Collective. Contracts siblings, and then linked clusters, level by level until about
/// `resolution` remain. Clusters may span ranks, so a scattered placement contracts as well as a
/// good one. `work` holds each entity's work, and sums to 1 over all ranks.
[[nodiscard]] Contraction contract(const DistributionData& data, std::span<const double> work,
                                   Index resolution);

}  // namespace kinplace::detail
