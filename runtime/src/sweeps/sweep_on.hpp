#pragma once

#include <kinplace/runtime/sweep.hpp>

namespace kinplace::detail {

/// Collective. Makes one sweep up on `device`, which need not be the distribution's. `rows` are
/// dense and in host memory, and a GPU works on a copy of them.
SweepReport sweep_up_on(const Device& device, const DistributionData& data, MatrixView<double> rows,
                        const SweepOptions& options);

}  // namespace kinplace::detail
