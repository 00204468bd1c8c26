#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "partition/cut_refinement.hpp"

namespace kinplace::detail {

/// Collective. Gives rank 0 a net for each set of clusters that families or neighbour links join,
/// as its weight, its size and its pins. Where links run everywhere, only the heaviest go, so that
/// the problem stays small.
[[nodiscard]] std::vector<std::int32_t> nets_between(
    const DistributionData& data, const std::vector<std::int32_t>& cluster_of_row,
    Index cluster_count);

}  // namespace kinplace::detail
