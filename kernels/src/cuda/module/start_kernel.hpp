#pragma once

#include "cuda/launches.hpp"

namespace kinplace::detail::cuda {

/// Queues the kernel on the current device. cudaGetLastError tells whether it was accepted.
void start_kernel(const Launch& kernel, int blocks);

}  // namespace kinplace::detail::cuda
