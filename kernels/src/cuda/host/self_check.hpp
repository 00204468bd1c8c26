// Tests a GPU on small inputs, for which it must give the same bits as the CPU.
#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::detail::cuda {

/// Runs each kernel that reproducible results need. Throws DeviceError if one is wrong.
void self_check(const Device& device);

/// Returns whether the tile kernel gives the CPU's bits, on doubles that expose any other order.
[[nodiscard]] bool tiles_give_the_chain(const Device& device);

/// Tries cuBLAS's plain and grouped calls on products that are exact in any order, but not in TF32.
/// Throws DeviceError if one is wrong.
void check_cublas(const Device& device);

}  // namespace kinplace::detail::cuda
