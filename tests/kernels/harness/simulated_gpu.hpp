#pragma once

#include <memory>

#include "cuda/gpu.hpp"

namespace kinplace::test::harness {

struct Model {
  bool has_tensor_cores = true;
};

/// Returns a Gpu that runs our CUDA kernels on the CPU, and our cuBLAS calls on the host's BLAS. It
/// is as strict as CUDA allows: a stream's work is delayed until that stream is waited for, fresh
/// and freed memory hold huge numbers, and the host cannot touch device memory. Work on memory that
/// a GPU could not reach throws std::logic_error.
[[nodiscard]] std::unique_ptr<detail::cuda::Gpu> simulated_gpu(const Model& model = {});

}  // namespace kinplace::test::harness
