#pragma once

#include <cuda_runtime_api.h>

#include "cuda/launches.hpp"

namespace kinplace::detail::cuda {

/// Queues the kernel on the current device.
[[nodiscard]] cudaError_t start_kernel(const Launch& kernel, int blocks, cudaStream_t stream);

/// Gets the attributes of the build of the tensor-core kernel that the current device would run.
[[nodiscard]] cudaError_t describe_tensor_kernel(cudaFuncAttributes& attributes);

}  // namespace kinplace::detail::cuda
