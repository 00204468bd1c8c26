// Stand-ins for the CUDA keywords and built-ins, for a host compiler. Include before the kernels.
#pragma once

#include <atomic>

#include "kernels/harness/grid.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __shared__ static thread_local  // a system thread runs one block at a time
#define __syncthreads kinplace::test::harness::wait_for_block
#define __syncwarp kinplace::test::harness::wait_for_warp
#define threadIdx kinplace::test::harness::place().thread
#define blockIdx kinplace::test::harness::place().block
#define gridDim kinplace::test::harness::place().grid

inline unsigned long long atomicAdd(unsigned long long* address, unsigned long long value) {
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
