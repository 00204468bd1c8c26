#pragma once

#include <span>
#include <vector>

#include "balance/clusters.hpp"
#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// The entities of all ranks, in a few clusters that are numbered from 0.
struct Contraction {
  std::vector<std::int32_t> cluster_of_row{};
  std::vector<Load> loads{};  ///< Of all clusters, on rank 0.
  Index cluster_count = 0;
  /// The levels from fine to coarse: the first has the vertex that each row went into, and the
  /// others the vertex that each of this rank's vertices of the level before went into.
  std::vector<std::vector<Place>> maps{};
};

/// Collective. Contracts siblings first, and then clusters along their links, level by level, until
/// there are about as many as `resolution`. Clusters may span ranks, so a scattered placement
/// contracts as well as a good one. `work` has each entity's, and adds up to 1 on all ranks.
[[nodiscard]] Contraction contract(const DistributionData& data, std::span<const double> work,
                                   Index resolution);

}  // namespace kinplace::detail
