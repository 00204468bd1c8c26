// Stands in for module/tensor_cores.cuh, which states the contract.
#pragma once

#include <algorithm>
#include <cmath>

#include "cuda/launches.hpp"
#include "kernels/harness/cuda_words.hpp"

namespace kinplace::detail::cuda {

template <int Rows, int Cols>
void multiply_fragments(const double (&a)[Rows], const double (&b)[Cols],
                        double (&c)[Rows][2 * Cols]) {
  __shared__ double all_a[block_size][Rows];
  __shared__ double all_b[block_size][Cols];
  const unsigned thread = threadIdx.x;
  const unsigned lane = thread % warp_size;
  std::copy_n(a, Rows, all_a[thread]);
  std::copy_n(b, Cols, all_b[thread]);
  __syncwarp();
  for (unsigned k = 0; k < 4; ++k) {
    const double* row = all_a[thread - lane % 4 + k];
    for (unsigned j = 0; j < 2 * Cols; ++j) {
      const double factor = all_b[thread - lane + 4 * (lane % 4 * 2 + j % 2) + k][j / 2];
      for (int i = 0; i < Rows; ++i) {
        c[i][j] = std::fma(row[i], factor, c[i][j]);
      }
    }
  }
  __syncwarp();
}

}  // namespace kinplace::detail::cuda
