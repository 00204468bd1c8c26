// Tests that the emulated card finds the mistakes that it is meant to find, and counts rightly.
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "cuda/host/gpu_backend.hpp"
#include "cuda/host/loader.hpp"
#include "kernels/emulator/test/planted.hpp"
#include "kernels/support/gpus.hpp"

namespace kinplace::test {
namespace {

/// Expects that queueing some work and waiting for it ends the process with a fault.
#define EXPECT_FAULT(work, cause) EXPECT_DEATH(((work), cudaDeviceSynchronize()), cause)

class Emulator : public testing::Test {
 protected:
  static constexpr int count = planted_threads;
  static constexpr std::size_t bytes = count * sizeof(int);

  static int* allocate(cudaError_t (*allocator)(void**, std::size_t)) {
    void* memory = nullptr;
    EXPECT_EQ(allocator(&memory, bytes), cudaSuccess);
    return static_cast<int*>(memory);
  }

  Emulator() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    cudaMemsetAsync(zeros, 0, bytes);
    cudaDeviceSynchronize();
  }

  int* zeros = allocate(cudaMalloc);
  int* fresh = allocate(cudaMalloc);
  int* pinned = allocate(cudaMallocHost);
};

TEST_F(Emulator, HoldsEveryThreadOfAWarpOrBlockAtItsBarrier) {
  for (const auto& [bit, barrier] : {std::pair(1, Barrier::warp), {32, Barrier::block}}) {
    pass_on(pinned, bit, barrier);
    cudaDeviceSynchronize();
    for (int thread = 0; thread < count; ++thread) {
      EXPECT_EQ(pinned[thread], thread ^ bit);
    }
  }
}

TEST_F(Emulator, FindsRaces) {
  EXPECT_FAULT(pass_on(fresh, 1, Barrier::none), "races with a write by another thread of its");
  EXPECT_FAULT(pass_on(fresh, 32, Barrier::warp), "races with a read by another warp");
  EXPECT_FAULT(copy_in_blocks(fresh, zeros, 1, 2), "races with a write by another block");
  cudaStream_t unordered = nullptr;
  cudaStreamCreateWithPriority(&unordered, cudaStreamNonBlocking, 0);
  EXPECT_FAULT((copy_in_blocks(fresh, zeros, 1, 1), cudaMemsetAsync(zeros, 0, bytes, unordered)),
               "races with a read by another stream");
}

TEST_F(Emulator, FindsABarrierThatSomeThreadsMiss) {
  EXPECT_FAULT(wait_in_some(31, Barrier::warp), "only some threads of a warp");
  EXPECT_FAULT(wait_in_some(32, Barrier::block), "only some warps of a block");
}

TEST_F(Emulator, FindsEveryKindOfBadAccess) {
  std::array<int, 1> pageable{};
  auto* odd = reinterpret_cast<int*>(reinterpret_cast<char*>(zeros) + 2);
  EXPECT_FAULT(copy_in_blocks(fresh + 1, zeros, count, 1),
               "out of bounds.*\n.*st.global.*\n.*copying");
  EXPECT_FAULT(pass_on(fresh, count, Barrier::block), "out of bounds.*\n.*ld.volatile.shared");
  EXPECT_FAULT((cudaFreeAsync(zeros, nullptr), copy_in_blocks(fresh, zeros, 1, 1)), "freed memory");
  EXPECT_FAULT(copy_in_blocks(fresh, odd, 1, 1), "misaligned");
  EXPECT_FAULT(copy_in_blocks(zeros, fresh, 1, 1), "never written");
  EXPECT_FAULT(copy_in_blocks(pageable.data(), zeros, 1, 1), "not pinned");
  EXPECT_FAULT(cudaMemcpyAsync(zeros, pageable.data(), 4, cudaMemcpyDefault), "not pinned");
  EXPECT_DEATH(*static_cast<volatile int*>(zeros) = 1, "");
}

TEST_F(Emulator, RunsAStreamOnlyWhenItIsWaitedFor) {
  std::array<cudaStream_t, 2> streams{};
  cudaStreamCreate(&streams[0]);
  cudaStreamCreate(&streams[1]);
  pinned[0] = pinned[1] = pinned[2] = 5;
  cudaMemcpyAsync(fresh, pinned, 4, cudaMemcpyDefault, streams[0]);
  cudaMemcpyAsync(pinned + 1, fresh, 4, cudaMemcpyDefault, streams[0]);
  cudaMemcpyAsync(pinned + 2, zeros, 4, cudaMemcpyDefault, streams[1]);
  cudaStreamSynchronize(streams[1]);
  EXPECT_EQ(pinned[2], 0);
  pinned[0] = 6;
  cudaStreamSynchronize(streams[0]);
  EXPECT_EQ(pinned[1], 6);
}

TEST_F(Emulator, CountsLaunchesAndTheBytesThatCrossTheBus) {
  (void)take_emulated_counts();
  cudaMemcpyAsync(fresh, pinned, 40, cudaMemcpyDefault);
  cudaMemcpyAsync(zeros, fresh, 40, cudaMemcpyDefault);
  copy_in_blocks(pinned, zeros, 3, 1);
  cudaDeviceSynchronize();
  const auto [launches, blas_calls, to_card, from_card, waits] = take_emulated_counts().value();
  EXPECT_EQ(std::tuple(launches, blas_calls, to_card, from_card, waits),
            std::tuple(1, 0, 40, 12, 1));
}

/// Opens a copy of Kinplace's CUDA module in whose PTX every `right` is replaced by `wrong`.
void open_with_mistake(const std::string& right, const std::string& wrong) {
  namespace cuda = detail::cuda;
  const auto paths = cuda::default_libraries().modules;
  std::ostringstream read;
  read << std::ifstream(*std::ranges::find_if(paths, [](auto& p) { return exists(p); })).rdbuf();
  std::string module = std::move(read).str();
  for (std::size_t at = 0; (at = module.find(right, at)) != std::string::npos;) {
    module.replace(at, right.size(), wrong + std::string(right.size() - wrong.size(), ' '));
  }
  const auto copy = std::filesystem::temp_directory_path() / ("planted" + std::to_string(getpid()));
  std::ofstream(copy) << module;
  auto gpu = cuda::open_gpu(0, {.modules = {copy}});
  std::filesystem::remove(copy);
  (void)cuda::checked_device(std::move(gpu));
}

TEST_F(Emulator, FindsAnOverrunPlantedInKinplacesKernels) {
  EXPECT_FAULT(open_with_mistake("setp.lt.s64", "setp.le.s64"), "out of bounds");
}

TEST_F(Emulator, FindsABarrierTakenOutOfKinplacesKernels) {
  EXPECT_FAULT(open_with_mistake("bar.sync", "//"), "races with|never written");
  EXPECT_FAULT(open_with_mistake("bar.warp.sync", "//"), "races with");
}

}  // namespace
}  // namespace kinplace::test
