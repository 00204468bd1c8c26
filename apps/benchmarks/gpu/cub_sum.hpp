#pragma once

#include <cstddef>

#include <cuda_runtime_api.h>

namespace kinplace::benchmark {

/// Calls cub::DeviceReduce::Sum. Without `scratch` it only sets `bytes`.
cudaError_t cub_sum(void* scratch, std::size_t& bytes, const double* values, double* sum,
                    int count);

}  // namespace kinplace::benchmark
