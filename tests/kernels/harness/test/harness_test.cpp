// Tests that the GPU simulation exposes the mistakes that it is meant to find.
#include <array>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/harness/cuda_words.hpp"
#include "kernels/harness/simulated_gpu.hpp"

namespace kinplace::test {
namespace {

constexpr int threads = 64;

/// Each thread passes its number in the grid to the one whose number differs by `bit`.
__global__ void pass_on(unsigned* received, unsigned bit, void (*barrier)()) {
  __shared__ unsigned passed[threads];
  const unsigned own = blockIdx.x * threads + threadIdx.x;
  passed[threadIdx.x] = own;
  barrier();
  received[own] = passed[threadIdx.x ^ bit];
}

__global__ void leave_early(void (*barrier)()) {
  if (blockIdx.x + 1 < gridDim.x || threadIdx.x > 0) {
    barrier();
  }
}

bool all_receive(unsigned bit, void (*barrier)()) {
  constexpr int blocks = 5;
  std::vector<unsigned> received(std::size_t{blocks} * threads);
  bool right = harness::Grid(threads).run(blocks, [&] { pass_on(received.data(), bit, barrier); });
  for (unsigned thread = 0; thread < received.size(); ++thread) {
    right = right && received[thread] == (thread ^ bit);
  }
  return right;
}

TEST(Harness, HoldsEveryThreadOfAWarpOrBlockAtItsBarrier) {
  EXPECT_TRUE(all_receive(1, __syncwarp));
  EXPECT_TRUE(all_receive(32, __syncthreads));
}

// scripts/sanitize checks that ThreadSanitizer reports these races.
TEST(HarnessRaces, GiveWrongResults) {
  EXPECT_FALSE(all_receive(1, [] {}));
  EXPECT_FALSE(all_receive(32, __syncwarp));
}

TEST(Harness, ReportsABarrierThatSomeThreadsMiss) {
  harness::Grid grid(threads);
  for (const int blocks : {1, 2, 3}) {
    EXPECT_FALSE(grid.run(blocks, [] { leave_early(__syncthreads); }));
    EXPECT_FALSE(grid.run(blocks, [] { leave_early(__syncwarp); }));
  }
}

class HarnessGpu : public testing::Test {
 protected:
  std::unique_ptr<detail::cuda::Gpu> gpu = harness::simulated_gpu();
  int* on_card = static_cast<int*>(gpu->allocate(detail::cuda::Memory::device, sizeof(int), 0));
  std::array<int, 2> host{5, 0};
};

TEST_F(HarnessGpu, RunsAStreamOnlyWhenItIsWaitedFor) {
  (void)gpu->pin(host.data(), sizeof host);
  gpu->copy(on_card, &host[0], sizeof(int), 0);
  gpu->copy(&host[1], on_card, sizeof(int), 1);
  gpu->wait(1);
  EXPECT_EQ(host[1], 0x7f7f7f7f);
  host[0] = 6;
  gpu->copy(&host[1], on_card, sizeof(int), 0);
  gpu->wait(0);
  EXPECT_EQ(host[1], 6);
}

TEST_F(HarnessGpu, RefusesPageableMemory) {
  gpu->copy(on_card, host.data(), sizeof(int), 0);
  EXPECT_THROW(gpu->wait(0), std::logic_error);
  float sum = 1;
  gpu->launch(detail::cuda::FinishSums<float>{.sums = {&sum}}, 1, 0);
  EXPECT_THROW(gpu->wait(0), std::logic_error);
}

TEST_F(HarnessGpu, EndsAHostThatTouchesItsMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*static_cast<volatile int*>(on_card) = 1, "");
}

}  // namespace
}  // namespace kinplace::test
