#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::test {

/// Returns a device that runs each call on copies of its operands in `device`'s own memory, with
/// the same strides and alignment, so that tests also cover operands that a GPU uses in place.
[[nodiscard]] Device with_resident_operands(const Device& device);

}  // namespace kinplace::test
