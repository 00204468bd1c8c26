#include "kernels/support/backends.hpp"

#include <cstdlib>

#include <hwy/targets.h>

#include "reference/reference_backend.hpp"

namespace kinplace::test {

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
  all.push_back({.name = "gpu", .open = [] { return Device::cuda(); }, .needs_card = true});
  return all;
}

std::string backend_name(const testing::TestParamInfo<BackendChoice>& info) {
  return info.param.name;
}

void BackendTest::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().instruction_set);
  try {
    device_ = GetParam().open();
  } catch (const DeviceError& error) {
    const bool refused = std::string(error.what()).find("self-check") != std::string::npos;
    if (!GetParam().needs_card || refused || std::getenv("KINPLACE_REQUIRE_GPU") != nullptr) {
      throw;
    }
    GTEST_SKIP() << error.what();
  }
}

void BackendTest::TearDown() {
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kinplace::test
