#pragma once

#include <memory>

#include "cuda/gpu.hpp"

namespace kinplace::test::harness {

/// Runs our CUDA kernels, unchanged, on the CPU. Plain loops stand in for cuBLAS.
[[nodiscard]] std::unique_ptr<detail::cuda::Gpu> simulated_gpu();

}  // namespace kinplace::test::harness
