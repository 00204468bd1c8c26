// Runs a test with its fields on each device, and counts what crosses an emulated card's bus.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "kernels/support/gpus.hpp"
#include "scattered.hpp"

namespace kinplace::test {

/// Returns the GPU, which is opened only once because its self-check is slow under emulation.
[[nodiscard]] const Device& shared_gpu();

/// Collective. Returns the bytes that `call` moves over the average rank's bus, beyond each message
/// once down and once up. Only the emulated card counts them.
[[nodiscard]] std::optional<Index> bytes_beyond_messages(const std::function<void()>& call);

/// Collective. Expects a second `call` to move no more than its messages, 4 KiB and `allowance`.
void expect_resident(const char* name, const std::function<void()>& call, Index allowance = 0);

/// A vector's copy in a device's memory, which is copied back at the end of its life.
template <class Vector>
class DeviceCopy {
 public:
  DeviceCopy(const Device& device, Vector& values) : values_(values), copy_(device, values) {}
  DeviceCopy(const DeviceCopy&) = delete;
  DeviceCopy& operator=(const DeviceCopy&) = delete;
  ~DeviceCopy() {
    if constexpr (!std::is_const_v<Vector>) {
      EXPECT_NO_THROW(copy_.copy_to(values_));
    }
  }

  [[nodiscard]] auto view() { return copy_.view(); }

 private:
  Vector& values_;
  Buffer<typename Vector::value_type> copy_;
};

/// Returns a copy of `values` on the device that lasts, as a temporary does, for one call.
template <class Vector>
[[nodiscard]] DeviceCopy<Vector> on(const Device& device, Vector& values) {
  return {device, values};
}

class OnEachDevice : public testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::cuda) {
      SKIP_WITHOUT_GPU();
      device = shared_gpu();
    }
  }

  [[nodiscard]] Distribution distribute(const Scattered& all) const {
    Distribution cells = all.distribute();
    cells.set_device(device);
    return cells;
  }

  Device device = Device::cpu(2);
};

#define INSTANTIATE_ON_EACH_DEVICE(suite)                                   \
  INSTANTIATE_TEST_SUITE_P(OnCpu, suite, testing::Values(DeviceKind::cpu)); \
  INSTANTIATE_TEST_SUITE_P(OnGpu, suite, testing::Values(DeviceKind::cuda))

}  // namespace kinplace::test
