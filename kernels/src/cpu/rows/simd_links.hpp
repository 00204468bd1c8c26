#pragma once

#include "kernels/link_sums.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// Implements Backend::sum_links for sums, with the best instruction set that the CPU has.
void sum_links_on(const Workers& workers, const LinkSums& job);

}  // namespace kinplace::detail
