#include "kernels/support/backends.hpp"

#include <cstdlib>

#include <hwy/targets.h>

#include "cuda/host/gpu_backend.hpp"
#include "cuda/host/loader.hpp"
#include "kernels/harness/simulated_gpu.hpp"
#include "kernels/support/resident.hpp"
#include "kernels/support/watched_gpu.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::test {
namespace {

constexpr std::size_t ample_bytes = std::size_t{1} << 30;
/// This is less than many tests' inputs, which must then be processed in chunks.
constexpr std::size_t scant_bytes = std::size_t{256} << 10;

Device watched(std::unique_ptr<detail::cuda::Gpu> gpu, std::size_t bytes) {
  return detail::cuda::checked_device(std::make_shared<WatchedGpu>(std::move(gpu), bytes));
}

}  // namespace

std::vector<BackendChoice> all_backends() {
  std::vector<BackendChoice> all{{.name = "reference", .open = detail::reference_device}};
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    for (const int threads : {1, 3}) {
      all.push_back({.name = "cpu_" + std::string(hwy::TargetName(target)) + "_threads" +
                             std::to_string(threads),
                     .open = [threads] { return Device::cpu(threads); },
                     .instruction_set = target});
    }
  }
  all.push_back(
      {.name = "harness", .open = [] { return watched(harness::simulated_gpu(), ample_bytes); }});
  all.push_back({.name = "harness_in_chunks", .open = [] {
                   return watched(harness::simulated_gpu({.has_tensor_cores = false}), scant_bytes);
                 }});
  all.push_back({.name = "harness_resident", .open = [] {
                   return with_resident_operands(watched(harness::simulated_gpu(), ample_bytes));
                 }});
  all.push_back({.name = "gpu_resident",
                 .open = [] { return with_resident_operands(Device::cuda()); },
                 .needs_card = true});
  all.push_back({.name = "gpu", .open = [] { return Device::cuda(); }, .needs_card = true});
  all.push_back({.name = "gpu_in_chunks",
                 .open = [] { return watched(detail::cuda::open_gpu(0), scant_bytes); },
                 .needs_card = true});
  return all;
}

std::string backend_name(const testing::TestParamInfo<BackendChoice>& info) {
  return info.param.name;
}

void BackendTest::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().instruction_set);
  if (GetParam().needs_card && std::getenv("KINPLACE_REQUIRE_GPU") == nullptr) {
    try {
      (void)detail::cuda::open_gpu(0);
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }
  device_ = GetParam().open();
}

void BackendTest::TearDown() {
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kinplace::test
