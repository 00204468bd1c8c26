#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::test {

/// Runs each call on copies of its operands in `device`'s own memory, with the same strides and
/// alignment, so that every test also tries operands that a GPU uses in place.
[[nodiscard]] Device with_resident_operands(const Device& device);

}  // namespace kinplace::test
