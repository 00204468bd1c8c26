#include "kernels/support/backends.hpp"

#include <hwy/targets.h>

#include "kernels/support/gpus.hpp"
#include "kernels/support/resident.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::test {
namespace {

/// This is less than many tests' inputs, which must then be processed in chunks.
constexpr std::size_t scant_bytes = std::size_t{256} << 10;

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
  all.push_back({.name = "gpu_resident",
                 .open = [] { return with_resident_operands(Device::cuda()); },
                 .needs_card = true});
  all.push_back({.name = "gpu", .open = [] { return Device::cuda(); }, .needs_card = true});
  all.push_back({.name = "gpu_in_chunks",
                 .open = [] { return device_on(watched_gpu(scant_bytes)); },
                 .needs_card = true});
  return all;
}

std::string backend_name(const testing::TestParamInfo<BackendChoice>& info) {
  return info.param.name;
}

void BackendTest::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().instruction_set);
  if (GetParam().needs_card) {
    SKIP_WITHOUT_GPU();
  }
  device_ = GetParam().open();
}

void BackendTest::TearDown() {
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kinplace::test
