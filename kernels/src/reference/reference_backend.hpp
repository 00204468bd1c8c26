#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::detail {

/// Returns a device that runs the kernels as plain loops on one thread, which the other back ends
/// must match. In vendor mode it computes the reproducible products.
[[nodiscard]] Device reference_device();

}  // namespace kinplace::detail
