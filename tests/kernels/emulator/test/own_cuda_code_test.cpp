// Tests Kinplace in a program that also calls CUDA itself.
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <kinplace/kernels.hpp>

#include "kernels/resident.hpp"
#include "kernels/support/gpus.hpp"
#include "kernels/support/watched_gpu.hpp"

namespace kinplace::test {
namespace {

class OwnCudaCode : public testing::Test {
 protected:
  static constexpr Index count = 4096;
  static constexpr std::size_t bytes = count * sizeof(double);

  void SetUp() override {
    void* memory = nullptr;
    ASSERT_EQ(cudaMallocHost(&memory, bytes), cudaSuccess);
    pinned = {static_cast<double*>(memory), count};
    std::ranges::fill(pinned, 1);
  }

  void TearDown() override { cudaFreeHost(pinned.data()); }

  /// Expects the sum, and returns whether the values went through Kinplace's staging memory.
  bool is_staged(std::span<const double> values, double sum) {
    (void)gpu->take_usage();
    EXPECT_EQ(reduce(device, values, Op::sum), sum);
    return gpu->take_usage().bytes_staged >= bytes;
  }

  std::shared_ptr<WatchedGpu> gpu = watched_gpu(1 << 20);
  Device device = device_on(gpu);
  std::span<double> pinned;
};

TEST_F(OwnCudaCode, HasFinishedItsCopiesOnTheDefaultStreamWhenOperandsAreRead) {
  const Buffer threes(device, std::vector(count, 3.0));
  cudaMemcpyAsync(pinned.data(), threes.view().data(), bytes, cudaMemcpyDefault);
  std::vector<double> sum(1);
  // The host packs a view with gaps.
  reduce(device, strided(pinned, count / 2, 1, 2, 1), Each::column, Op::sum, sum);
  EXPECT_EQ(sum[0], 3 * count / 2);
}

TEST_F(OwnCudaCode, HasFinishedItsWorkOnItsOwnStreamWhenOperandsAreRead) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0), cudaSuccess);
  Buffer<double> x(device, count);
  Buffer<double> y(device, count);
  detail::ResidentKernels& card = *device.backend().resident();
  device.set_stream(stream);
  cudaMemcpyAsync(x.view().data(), pinned.data(), bytes, cudaMemcpyDefault, stream);
  EXPECT_EQ(reduce(device, x.view(), Op::sum), count);

  // A distribution's kernels are queued behind the caller's.
  cudaMemsetAsync(x.view().data(), 0, bytes / 2, stream);
  card.copy(y.view().data(), x.view().data(), bytes);
  card.wait();
  device.set_stream(nullptr);
  cudaStreamDestroy(stream);
  EXPECT_EQ(reduce(device, y.view(), Op::sum), count / 2);
}

TEST_F(OwnCudaCode, NeedsNoStagingForMemoryThatItPinnedAndMayPinItAgain) {
  EXPECT_FALSE(is_staged(pinned, count));
  for (const Pinning use : {Pinning::direct_copy, Pinning::zero_copy}) {
    const PinnedMemory again(device, pinned, use);
    EXPECT_FALSE(is_staged(pinned, count));
  }
  EXPECT_FALSE(is_staged(pinned, count));
}

TEST_F(OwnCudaCode, MayPinAMappingThatIsReadOnly) {
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::span values(static_cast<double*>(mapping), count);
  std::ranges::fill(values, 2);
  ASSERT_EQ(mprotect(mapping, bytes, PROT_READ), 0);
  EXPECT_TRUE(is_staged(values, 2 * count));
  {
    const PinnedMemory held(device, values);
    EXPECT_FALSE(is_staged(values, 2 * count));
  }
  munmap(mapping, bytes);
}

[[noreturn]] void exit_with_a_static_device() {
  static std::optional<Device> kept;
  kept = Device::cuda();
  const std::vector three{3.0};
  std::vector<double> square(1);
  gemm(*kept, row_major(three, 1, 1), row_major(three, 1, 1), row_major(square, 1, 1),
       {GemmMode::vendor});
  std::exit(static_cast<int>(square[0]));
}

TEST(StaticDevice, MayOutliveCublas) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_a_static_device(), testing::ExitedWithCode(9), "");
}

}  // namespace
}  // namespace kinplace::test
