#pragma once

#include <kinplace/kernels/device.hpp>

namespace kinplace::detail {

/// The kernels as plain loops on one thread: the definition that the other back ends must match.
/// Its vendor products are the reproducible ones.
[[nodiscard]] Device reference_device();

}  // namespace kinplace::detail
