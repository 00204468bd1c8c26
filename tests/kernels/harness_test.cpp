// The harness must show the mistakes that it is there to find.
#include <vector>

#include <gtest/gtest.h>

#include "kernels/harness/cuda_words.hpp"

namespace kinplace::test {
namespace {

constexpr int threads = 8;

/// Each thread passes its number in the grid to its neighbour.
__global__ void pass_on(unsigned* received) {
  __shared__ unsigned passed[threads];
  const unsigned own = blockIdx.x * threads + threadIdx.x;
  passed[threadIdx.x] = own;
  __syncthreads();
  received[own] = passed[threadIdx.x ^ 1];
}

__global__ void leave_early() {
  if (blockIdx.x + 1 < gridDim.x || threadIdx.x > 0) {
    __syncthreads();
  }
}

TEST(Harness, HoldsEveryThreadOfABlockAtABarrier) {
  constexpr int blocks = 5;
  std::vector<unsigned> received(std::size_t{blocks} * threads);
  ASSERT_TRUE(harness::Grid(threads).run(blocks, [&] { pass_on(received.data()); }));
  for (unsigned thread = 0; thread < received.size(); ++thread) {
    EXPECT_EQ(received[thread], thread ^ 1);
  }
}

TEST(Harness, ReportsABarrierThatSomeThreadsMiss) {
  harness::Grid grid(threads);
  for (const int blocks : {1, 2, 3}) {
    EXPECT_FALSE(grid.run(blocks, leave_early));
  }
}

}  // namespace
}  // namespace kinplace::test
