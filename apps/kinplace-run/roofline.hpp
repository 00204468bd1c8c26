#pragma once

#include <kinplace/kernels/device.hpp>
#include <kinplace/runtime/roofline.hpp>

#include "common/summary.hpp"

namespace kinplace::app {

/// The lines of the verdict, and the key `roofline`.
void add_roofline(Summary& summary, const Roofline& roofline, DeviceKind device);

}  // namespace kinplace::app
