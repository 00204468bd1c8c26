// Small inputs on which a GPU must give the CPU's bits.
#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::detail::cuda {

/// Runs each kernel that reproducible results need. Throws DeviceError if one is wrong.
void self_check(const Device& device);

/// Tries the product of doubles in tiles, on values that tell every other order and rounding apart.
[[nodiscard]] bool tiles_give_the_chain(const Device& device);

/// Tries cuBLAS's plain and grouped calls on products that are exact in any order, but not in TF32.
/// Throws DeviceError if one is wrong.
void check_cublas(const Device& device);

}  // namespace kinplace::detail::cuda
