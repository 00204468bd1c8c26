#pragma once

#include <kinplace/kernels/device.hpp>

#include "common/summary.hpp"
#include "reduce/roofline_verdict.hpp"

namespace kinplace::app {

/// The lines of the verdict, and the key `roofline`.
void add_roofline(Summary& summary, const Roofline& roofline, DeviceKind device);

}  // namespace kinplace::app
