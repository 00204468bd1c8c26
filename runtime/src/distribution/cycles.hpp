#pragma once

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// Collective. Throws InputError if an entity is its own ancestor, naming an entity on the cycle.
void require_no_cycle(const DistributionData& data);

}  // namespace kinplace::detail
