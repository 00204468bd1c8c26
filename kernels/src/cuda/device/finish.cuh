// The kernels that finish results in device memory: means, empty sums and canonical NaNs.
#pragma once

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

template <class T>
__device__ __forceinline__ void perform(const FinishSums<T>& job) {
  for (Index i = thread_in_grid(); i < job.pieces.count * job.width; i += threads_in_grid()) {
    const Piece piece = job.pieces[i / job.width];
    const Index count = (piece.end - piece.begin) * job.values_per_position;
    T& sum = job.sums(piece.slot, i % job.width);
    if (job.means) {
      sum = canonical(static_cast<T>(sum / static_cast<double>(count)));
    } else if (count == 0) {
      sum = 0;
    }
  }
}

template <class T>
__device__ __forceinline__ void perform(const UnifyNans<T>& job) {
  for (Index strip = warp_in_grid(); strip < job.list.block_count; strip += warps_in_grid()) {
    const ProductBlock<T> block = find_block(job.list, strip);
    const Strided<T> c = block.product->c;
    const Index col = block.left + thread_in_warp();
    const Index end = least(block.top + Strips<T>::rows, block.product->height);
    for (Index row = block.top; row < end && col < block.product->width; ++row) {
      if (const T value = c(row, col); is_nan(value)) {
        c(row, col) = canonical(value);
      }
    }
  }
}

}  // namespace kinplace::detail::cuda
