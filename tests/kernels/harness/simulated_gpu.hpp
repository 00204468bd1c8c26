#pragma once

#include <memory>

#include "cuda/gpu.hpp"

namespace kinplace::test::harness {

struct Model {
  bool has_tensor_cores = true;
};

/// Runs our CUDA kernels, unchanged, on the CPU, and our cuBLAS calls on the host's BLAS. It is as
/// unhelpful as CUDA's rules allow: a stream's work waits until that very stream is waited for,
/// fresh and freed memory hold huge numbers, and the host cannot touch the card's memory. Work on
/// memory that a card could not reach throws std::logic_error.
[[nodiscard]] std::unique_ptr<detail::cuda::Gpu> simulated_gpu(const Model& model = {});

}  // namespace kinplace::test::harness
