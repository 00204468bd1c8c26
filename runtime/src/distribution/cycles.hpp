#pragma once

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// Collective. Throws InputError, with an entity of the cycle, if one is its own ancestor.
void require_no_cycle(const DistributionData& data);

}  // namespace kinplace::detail
