#pragma once

#include <cmath>

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

/// One column of a band. A warp's threads read neighbouring elements of the factor, and the same
/// element of `a`.
__device__ inline void multiply_column(const BandProduct& job, const Band& band, Index col) {
  constexpr int most_rows = MultiplyStrips::rows;
  const int rows = static_cast<int>(band.end - band.begin);
  const Index first_a = band.begin * job.inner;
  const Index first_factor = band.factor * job.inner * job.width + col;
  double chains[most_rows] = {};
#pragma unroll 4
  for (Index k = 0; k < job.inner; ++k) {
    const double factor = job.factors[first_factor + k * job.width];
#pragma unroll
    for (int row = 0; row < most_rows; ++row) {
      if (row < rows) {
        chains[row] = fma(job.a[first_a + row * job.inner + k], factor, chains[row]);
      }
    }
  }
#pragma unroll
  for (int row = 0; row < most_rows; ++row) {
    if (row < rows) {
      job.c[(band.begin + row) * job.width + col] = chains[row];
    }
  }
}

static __global__ void __launch_bounds__(block_size) multiply_strips(MultiplyStrips strips) {
  const BandProduct& job = strips.product;
  const Index padded_width = divide_up(job.width, MultiplyStrips::cols) * MultiplyStrips::cols;
  for (Index i = thread_in_grid(); i < job.band_count * padded_width; i += threads_in_grid()) {
    if (const Index col = i % padded_width; col < job.width) {
      const Band band = job.bands[i / padded_width];
      multiply_column(job, band, col);
    }
  }
}

}  // namespace kinplace::detail::cuda
