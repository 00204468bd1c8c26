// OpenBLAS's OpenMP build takes its thread count from a setting of each calling thread.
// scripts/check-platforms runs these tests with that build.
#include <filesystem>
#include <iterator>
#include <vector>

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <kinplace/kernels.hpp>

#include "kernels/backend.hpp"

namespace kinplace::test {
namespace {

Index threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// The products are large enough for both Kinplace and OpenBLAS to divide them among threads.
void multiply_with_blas(const Device& device) {
  constexpr Index size = 400;
  const std::vector<double> ones(size * size, 1.0);
  std::vector<double> product(size * size);
  for (int round = 0; round < 10; ++round) {
    gemm(device, row_major(ones, size, size), row_major(ones, size, size),
         row_major(product, size, size), {.mode = GemmMode::vendor});
    EXPECT_TRUE(product == std::vector<double>(size * size, size));
  }
}

TEST(BlasThreads, AreOnlyThoseOfTheDevice) {
  const Index before = threads_of_process();
  const Device device = Device::cpu();
  multiply_with_blas(device);
  EXPECT_LT(threads_of_process() - before, device.backend().threads());
}

TEST(BlasThreads, LeaveTheOpenMpSettingOfTheCaller) {
  const auto get = reinterpret_cast<int (*)()>(::dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
  const auto set = reinterpret_cast<void (*)(int)>(::dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  if (get == nullptr || set == nullptr) {
    GTEST_SKIP() << "this OpenBLAS does not use OpenMP";
  }
  const int before = get();
  set(before + 3);
  multiply_with_blas(Device::cpu());
  EXPECT_EQ(get(), before + 3);
  set(before);
}

}  // namespace
}  // namespace kinplace::test
