#include "cuda/module/start_kernel.hpp"
#include "cuda/module/tensor_cores.cuh"
// The kernels need multiply_fragments, so its header must be included before theirs.
#include "cuda/device/kernels.cuh"

namespace kinplace::detail::cuda {
namespace {

template <class Job>
cudaError_t start(Job job, int blocks, cudaStream_t stream) {
  void* arguments[] = {&job};
  return cudaLaunchKernel(kernel<Job>, dim3(blocks), dim3(block_size), arguments, 0, stream);
}

}  // namespace

cudaError_t start_kernel(const Launch& kernel, int blocks, cudaStream_t stream) {
  return std::visit([=](const auto& job) { return start(job, blocks, stream); }, kernel);
}

cudaError_t describe_tensor_kernel(cudaFuncAttributes& attributes) {
  return cudaFuncGetAttributes(&attributes, kernel<MultiplyTensorTiles>);
}

}  // namespace kinplace::detail::cuda
