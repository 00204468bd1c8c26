#include "cuda/device/combine.cuh"
#include "cuda/device/elimination.cuh"
#include "cuda/device/finish.cuh"
#include "cuda/device/lists.cuh"
#include "cuda/device/long_sums.cuh"
#include "cuda/device/move_rows.cuh"
#include "cuda/device/ranges.cuh"
#include "cuda/device/reduce_rows.cuh"
#include "cuda/device/sparse.cuh"
#include "cuda/device/strips.cuh"
#include "cuda/device/sum_array.cuh"
#include "cuda/device/tiles.cuh"
#include "cuda/module/start_kernel.hpp"

namespace kinplace::detail::cuda {
namespace {

template <class Job>
constexpr int resident = Job::resident;
#if __CUDA_ARCH__ == 700  // where two blocks of this kernel would spill registers
template <>
constexpr int resident<MultiplyTiles<float>> = 1;
#endif

template <class Job>
__global__ void __launch_bounds__(block_size, resident<Job>) kernel(Job job) {
  perform(job);
}

template <class Job>
cudaError_t start(Job job, int blocks, cudaStream_t stream) {
  void* arguments[] = {&job};
  if constexpr (std::is_same_v<Job, FactorLeaf>) {
    return cudaLaunchCooperativeKernel(kernel<Job>, dim3(blocks), dim3(block_size), arguments, 0,
                                       stream);
  } else {
    return cudaLaunchKernel(kernel<Job>, dim3(blocks), dim3(block_size), arguments, 0, stream);
  }
}

}  // namespace

cudaError_t start_kernel(const Launch& kernel, int blocks, cudaStream_t stream) {
  return std::visit([=](const auto& job) { return start(job, blocks, stream); }, kernel);
}

cudaError_t describe_tensor_kernel(cudaFuncAttributes& attributes) {
  return cudaFuncGetAttributes(&attributes, kernel<MultiplyTensorTiles>);
}

}  // namespace kinplace::detail::cuda
