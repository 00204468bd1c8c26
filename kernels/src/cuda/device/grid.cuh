// How threads find their share of the work.
#pragma once

#include "cuda/launches.hpp"

namespace kinplace::detail::cuda {

__device__ inline int thread_in_block() {
  return static_cast<int>(threadIdx.x);
}

__device__ inline Index thread_in_grid() {
  return Index{blockIdx.x} * block_size + threadIdx.x;
}

__device__ inline Index threads_in_grid() {
  return Index{gridDim.x} * block_size;
}

/// Loads several values before it uses the first, to keep the memory busy.
template <class Accumulator>
__device__ void add_strided(Accumulator& accumulator, const double* values, Index begin, Index end,
                            Index stride) {
  constexpr int batch = 4;
  Index at = begin;
  for (; at + (batch - 1) * stride < end; at += batch * stride) {
    double loaded[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      loaded[i] = values[at + i * stride];
    }
#pragma unroll
    for (const double value : loaded) {
      accumulator.add(value);
    }
  }
  for (; at < end; at += stride) {
    accumulator.add(values[at]);
  }
}

}  // namespace kinplace::detail::cuda
