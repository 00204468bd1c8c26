#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::detail::cuda {

/// Runs each of our kernels on a small input, and throws DeviceError unless every bit is the CPU's.
void self_check(const Device& device);

}  // namespace kinplace::detail::cuda
