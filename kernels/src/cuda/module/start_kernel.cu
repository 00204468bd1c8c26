#include "cuda/device/kernels.cuh"
#include "cuda/module/start_kernel.hpp"

namespace kinplace::detail::cuda {

void start_kernel(const Launch& kernel, int blocks) {
  std::visit([blocks](const auto& job) { kernel_for(job)<<<blocks, block_size>>>(job); }, kernel);
}

}  // namespace kinplace::detail::cuda
