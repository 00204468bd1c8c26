// Products in which a warp takes 8 rows and 32 columns, and each of its threads one column.
#pragma once

#include <cmath>

#include "cuda/device/combine.cuh"
#include "exact/scaling.hpp"

namespace kinplace::detail::cuda {

inline constexpr int strip_rows = Strips<double>::rows;

/// The part of both operands that a warp holds at a time. It passes through shared memory so that
/// the factor is read in the order in which it lies, transposed or not.
template <class T>
struct alignas(16) StripSlab {
  static constexpr int depth = 16;
  T a[strip_rows][depth];
  T b[depth][warp_size + 1];  // the odd length spreads a column over the banks
};

/// Loads a slab. Past the inner size it pads with products of -0, which change no sum, even -0.
template <class T>
__device__ __forceinline__ void fill(StripSlab<T>& slab, const CardProduct<T>& product, Index top,
                                     Index left, Index first_k) {
  constexpr int depth = StripSlab<T>::depth;
  const auto inner = static_cast<int>(least(product.inner - first_k, depth));
  const auto width = static_cast<int>(least(product.width - left, warp_size));
  const int own_k = thread_in_warp() % depth;
  const int half = thread_in_warp() / depth;

  // A thread loads every second column of b at one k, or one column at every k.
  const bool along_k = product.b.is_by_columns();
  const int k = along_k ? own_k : 0;
  const int col = along_k ? half : thread_in_warp();
  const int count = k >= inner || col >= width ? 0 : (along_k ? (width - col + 1) / 2 : inner);
  const T* from = count == 0 ? nullptr : &product.b(first_k + k, left + col);
  const Index step = along_k ? 2 * product.b.col_stride : product.b.row_stride;
  T b[depth];
#pragma unroll
  for (int i = 0; i < depth; ++i) {
    b[i] = i < count ? from[i * step] : T{0};
  }
  T a[strip_rows / 2];
#pragma unroll
  for (int i = 0; i < strip_rows / 2; ++i) {
    const Index row = top + (half + 2 * i);
    a[i] = row < product.height && own_k < inner ? product.a(row, first_k + own_k) : T{-0.0F};
  }

#pragma unroll
  for (int i = 0; i < depth; ++i) {
    slab.b[along_k ? k : i][along_k ? col + 2 * i : col] = b[i];
  }
#pragma unroll
  for (int i = 0; i < strip_rows / 2; ++i) {
    slab.a[half + 2 * i][own_k] = a[i];
  }
}

/// Accumulates the calling thread's column of the strip over all k. The whole warp must call it.
template <class T>
__device__ __forceinline__ void extend_chains(T (&chains)[strip_rows],
                                              const CardProduct<T>& product, Index top,
                                              Index left) {
  __shared__ StripSlab<T> slabs[block_size / warp_size];
  StripSlab<T>& slab = slabs[warp_in_block()];
  const int col = thread_in_warp();
#pragma unroll 1
  for (Index first_k = 0; first_k < product.inner; first_k += StripSlab<T>::depth) {
    fill(slab, product, top, left, first_k);
    __syncwarp();
#pragma unroll 4
    for (int k = 0; k < StripSlab<T>::depth; ++k) {
#pragma unroll
      for (int row = 0; row < strip_rows; ++row) {
        chains[row] = std::fma(slab.a[row][k], slab.b[k][col], chains[row]);
      }
    }
    __syncwarp();
  }
}

template <class T>
__device__ __forceinline__ void multiply_strip(const CardProduct<T>& product, Index top,
                                               Index left) {
  T chains[strip_rows] = {};
  extend_chains(chains, product, top, left);
  const Index col = left + thread_in_warp();
#pragma unroll
  for (int row = 0; row < strip_rows; ++row) {
    if (top + row < product.height && col < product.width) {
      T& c = product.c(top + row, col);
      c = scaled(product.alpha, chains[row], product.beta, c);
    }
  }
}

template <class T>
__device__ __forceinline__ void perform(const MultiplyStrips<T>& job) {
  for (Index strip = warp_in_grid(); strip < job.list.block_count; strip += warps_in_grid()) {
    const ProductBlock<T> block = find_block(job.list, strip);
    multiply_strip(*block.product, block.top, block.left);
  }
}

__device__ __forceinline__ void perform(const MultiplyFamilies& job) {
  const Index across = divide_up(job.families.all.width, warp_size);
  for (Index task = warp_in_grid(); task < job.pieces.count * across; task += warps_in_grid()) {
    const CardProduct<double> product = job.families.of(job.pieces[task / across]);
#pragma unroll 1
    for (Index top = 0; top < product.height; top += strip_rows) {
      multiply_strip(product, top, task % across * warp_size);
    }
  }
}

template <class State>
__device__ __forceinline__ void perform(const CombineProducts<State>& job) {
  const Index across = divide_up(job.sink.width, warp_size);
  for (Index task = warp_in_grid(); task < job.pieces.count * across; task += warps_in_grid()) {
    const Piece piece = job.pieces[task / across];
    const CardProduct<double> product = job.families.of(piece);
    const Index left = task % across * warp_size;
    State state = job.start;
#pragma unroll 1
    for (Index top = 0; top < product.height; top += strip_rows) {
      double chains[strip_rows] = {};
      extend_chains(chains, product, top, left);
#pragma unroll
      for (int row = 0; row < strip_rows; ++row) {
        if (top + row < product.height) {
          state.add({chains[row], 0, 0});
        }
      }
    }
    if (const Index col = left + thread_in_warp(); piece.slot >= 0 && col < job.sink.width) {
      store(job.sink, piece.slot, col, state);
    }
  }
}

}  // namespace kinplace::detail::cuda
