// The kernels of an iterative solver, with a thread for each element of the result.
#pragma once

#include "cuda/device/list_terms.cuh"

namespace kinplace::detail::cuda {

template <class T>
__device__ __forceinline__ void multiply_row(const SparseOperands& job, Index row, Index col) {
  const int start = job.starts[row];
  const int length = job.starts[row + 1] - start;
  const T* const coefficients =
      static_cast<const T*>(job.coefficients) + (job.is_stencil ? 0 : start);
  T sum = 0;
#pragma unroll 4
  for (int k = 0; k < length; ++k) {
    sum = std::fma(coefficients[k], element_at<T>(job.x, job.columns[start + k], col), sum);
  }
  element_at<T>(job.y, job.rows[row], col) = canonical(sum);
}

__device__ __forceinline__ void perform(const MultiplySparse& launch) {
  const SparseOperands& job = launch.operands;
#pragma unroll 1
  for (Index i = thread_in_grid(); i < job.count * job.width; i += threads_in_grid()) {
    const Index row = i / job.width;
    if (job.type == Number::float32) {
      multiply_row<float>(job, row, i - row * job.width);
    } else {
      multiply_row<double>(job, row, i - row * job.width);
    }
  }
}

__device__ __forceinline__ void perform(const UpdateElements& launch) {
  const ElementOperands& job = launch.operands;
#pragma unroll 1
  for (Index i = thread_in_grid(); i < job.count; i += threads_in_grid()) {
    job.out[i] = canonical(job.divides ? job.x[i] / job.y[i] : job.a * job.x[i] + job.b * job.y[i]);
  }
}

}  // namespace kinplace::detail::cuda
