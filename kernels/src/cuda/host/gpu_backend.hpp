#pragma once

#include <memory>

#include <kinplace/kernels/device.hpp>

#include "cuda/gpu.hpp"

namespace kinplace::detail::cuda {

/// Returns a Device that runs the kernels on `gpu`. Throws DeviceError if it fails the self-check.
[[nodiscard]] Device checked_device(std::shared_ptr<Gpu> gpu);

}  // namespace kinplace::detail::cuda
