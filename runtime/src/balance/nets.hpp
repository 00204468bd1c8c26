#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// Collective. Gives rank 0 a net for each set of clusters that families or neighbour links join,
/// as its weight, its size and its pins. Where links run everywhere, only the heaviest go, so that
/// the problem stays small.
[[nodiscard]] std::vector<std::int32_t> nets_between(
    const DistributionData& data, const std::vector<std::int32_t>& cluster_of_row,
    Index cluster_count);

/// Calls visit(pins, weight) for each of those.
template <class Visit>
void for_each_net(std::span<const std::int32_t> nets, const Visit& visit) {
  for (; !nets.empty(); nets = nets.subspan(2 + nets[1])) {
    visit(nets.subspan(2, nets[1]), nets[0]);
  }
}

}  // namespace kinplace::detail
