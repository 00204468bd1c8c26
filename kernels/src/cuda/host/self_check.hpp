// Tests a GPU on small inputs, for which it must give the same bits as the CPU.
#pragma once

#include <string>

#include <kinplace/kernels/device.hpp>

#include "kernels/resident.hpp"

namespace kinplace::detail::cuda {

/// Runs each kernel that reproducible results need. Throws DeviceError if one is wrong.
void self_check(const Device& device);

/// Returns whether the tile kernel gives the CPU's bits, on doubles that expose any other order.
[[nodiscard]] bool tiles_give_the_chain(const Device& device);

/// Tries cuBLAS's plain and grouped calls on products that are exact in any order, but not in TF32.
/// Throws DeviceError if one is wrong.
void check_cublas(const Device& device);

/// Runs each of the kernels for resident data on a sum whose value is known. Throws DeviceError,
/// which names the card, if one is wrong.
void check_resident(ResidentKernels& card, const std::string& name);

}  // namespace kinplace::detail::cuda
