#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "partition/cut_refinement.hpp"

namespace kinplace::detail {

/// Collective. Returns, on rank 0, a net for each set of clusters that families or neighbour links
/// join, stored as its weight, its size and its pins. If there are too many pins, only the heaviest
/// nets are kept, so that the problem stays small.
[[nodiscard]] std::vector<std::int32_t> nets_between(
    const DistributionData& data, const std::vector<std::int32_t>& cluster_of_row,
    Index cluster_count);

}  // namespace kinplace::detail
