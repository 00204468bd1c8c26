#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <kinplace/kernels.hpp>

namespace kinplace::test {

struct BackendChoice {
  std::string name;
  std::function<Device()> open;
  /// The Highway target to hold the CPU to, or 0.
  std::int64_t instruction_set = 0;
  bool needs_card = false;

  friend std::ostream& operator<<(std::ostream& out, const BackendChoice& choice) {
    return out << choice.name;
  }
};

/// Returns every back end: the CPU for each instruction set and thread count, and CUDA with
/// ample memory, with scant memory, and with operands in device memory.
[[nodiscard]] std::vector<BackendChoice> all_backends();

[[nodiscard]] std::string backend_name(const testing::TestParamInfo<BackendChoice>& info);

/// Skips a test that needs a GPU if there is none, unless KINPLACE_REQUIRE_GPU is set.
class BackendTest : public testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] const Device& device() const { return *device_; }

 private:
  std::optional<Device> device_;
};

}  // namespace kinplace::test
