#pragma once

#include <cstdint>
#include <string>

#include <kinplace/kernels/device.hpp>

namespace kinplace::detail {

/// What the driver tells of a GPU before it is opened.
struct GpuRating {
  std::string name{};
  /// An estimate of the peak rate on doubles, from the architecture and its size.
  double flops = 0;
  double memory_bytes = 0;
  /// A number that identifies the GPU on its host.
  std::uint64_t identity = 0;
};

/// Describes the GPU that Device::cuda(ordinal) would open. It loads CUDA's libraries, but makes no
/// context and runs nothing. Throws DeviceError as Device::cuda does.
[[nodiscard]] GpuRating rate_gpu(int ordinal);

/// Returns how many kernels and cuBLAS calls a device has started, which is 0 for the CPU.
[[nodiscard]] std::int64_t gpu_calls(const Device& device);

}  // namespace kinplace::detail
