// Products in which a thread block computes a 128 x 128 tile, and each thread 8 x 8 elements.
#pragma once

#include <cmath>

#include "cuda/device/grid.cuh"
#include "cuda/device/tensor_cores.cuh"
#include "exact/scaling.hpp"

namespace kinplace::detail::cuda {

inline constexpr int tile_side = Tiles<double>::rows;
inline constexpr int tile_depth = 8;
inline constexpr int chain_side = 8;

/// A tile's rows of a, or its columns of b, at `tile_depth` values of k. The padding puts four
/// neighbouring k in different banks.
template <class T>
struct alignas(16) TileSlab {
  T at[tile_depth][tile_side + 4];
};

/// One thread's part in loading an operand into shared memory: four lines at one k of each slab. A
/// line is a row of a or a column of b.
template <class T>
class SlabLoader {
 public:
  /// Lines past the end of the matrix repeat the last one; their results are never stored.
  __device__ __forceinline__ SlabLoader(const Rows<T>& lines, Index first, Index count)
      : step_(static_cast<int>(lines.matrix.col_stride)) {
    // A warp takes 32 lines at one k, or 4 lines at all k, whichever lies together in memory.
    const int lane = thread_in_warp();
    const bool across = lines.matrix.is_by_columns();
    k_ = across ? warp_in_block() : lane % 4 + lane / 16 * 4;
    line_ = across ? lane : lane / 4 % 4 + warp_in_block() * 4;
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      next_[i] = lines.row(least(first + (line_ + i * warp_size), count - 1)) + Index{k_} * step_;
    }
  }

  /// Loads the next slab into registers, with `padding` beyond the `rest` values of k that remain.
  __device__ __forceinline__ void fetch(int rest, T padding) {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      fetched_[i] = k_ < rest ? *next_[i] : padding;
      next_[i] += Index{tile_depth} * step_;
    }
  }

  __device__ __forceinline__ void publish(TileSlab<T>& slab) const {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      slab.at[k_][line_ + i * warp_size] = fetched_[i];
    }
  }

 private:
  static constexpr int loads = tile_side / warp_size;
  static_assert(tile_depth * warp_size == block_size);

  int step_;
  int k_;
  int line_;
  const T* next_[loads];
  T fetched_[loads];
};

/// One thread's 8 x 8 running sums, computed with scalar FMAs. The block's threads form a square,
/// and a thread's rows and columns come in runs that one load from shared memory reads.
template <class T>
struct PlainChains {
  static constexpr int run = 16 / sizeof(T);
  static constexpr int side = tile_side / chain_side;

  __device__ static int row(int i) { return (i / run * side + y()) * run + i % run; }
  __device__ static int col(int j) { return (j / run * side + x()) * run + j % run; }

  __device__ __forceinline__ void extend(const TileSlab<T>& a, const TileSlab<T>& b) {
#pragma unroll 4
    for (int k = 0; k < tile_depth; ++k) {
      T left[chain_side];
      T right[chain_side];
#pragma unroll
      for (int i = 0; i < chain_side; ++i) {
        left[i] = a.at[k][row(i)];
        right[i] = b.at[k][col(i)];
      }
#pragma unroll
      for (int i = 0; i < chain_side; ++i) {
#pragma unroll
        for (int j = 0; j < chain_side; ++j) {
          chains[i][j] = std::fma(left[i], right[j], chains[i][j]);
        }
      }
    }
  }

  T chains[chain_side][chain_side] = {};

 private:
  __device__ static int x() { return static_cast<int>(threadIdx.x % side); }
  __device__ static int y() { return static_cast<int>(threadIdx.x / side); }
};

/// One thread's 8 x 8 running sums on tensor cores. The warps form a 2 x 4 grid of 64 x 32 blocks.
struct TensorChains {
  __device__ static int row(int i) { return warp_in_block() / 4 * 64 + 8 * i + group(); }
  __device__ static int col(int j) { return left() + j / 2 * 8 + 2 * member() + j % 2; }

  __device__ __forceinline__ void extend(const TileSlab<double>& a, const TileSlab<double>& b) {
#pragma unroll
    for (int first_k = 0; first_k < tile_depth; first_k += 4) {
      double of_a[chain_side];
      double of_b[chain_side / 2];
#pragma unroll
      for (int i = 0; i < chain_side; ++i) {
        of_a[i] = a.at[first_k + member()][row(i)];
      }
#pragma unroll
      for (int j = 0; j < chain_side / 2; ++j) {
        of_b[j] = b.at[first_k + member()][left() + 8 * j + group()];
      }
      multiply_fragments<chain_side, chain_side / 2>(of_a, of_b, chains);
    }
  }

  double chains[chain_side][chain_side] = {};

 private:
  __device__ static int left() { return warp_in_block() % 4 * 32; }
  __device__ static int group() { return thread_in_warp() / 4; }
  __device__ static int member() { return thread_in_warp() % 4; }
};

/// Accumulates a tile over all k. Slabs are double-buffered, so each step needs one barrier. Past
/// the inner size they are padded with products of -0, which change no sum, not even -0.
template <class Chains, class T>
__device__ __forceinline__ void extend_over_tile(Chains& own, const ProductBlock<T>& tile) {
  __shared__ TileSlab<T> slabs[2][2];
  const CardProduct<T>& product = *tile.product;
  const Rows<T> columns{{product.b.data, product.b.col_stride, product.b.row_stride}, nullptr};
  SlabLoader<T> a(product.a, tile.top, product.height);
  SlabLoader<T> b(columns, tile.left, product.width);
  auto rest = static_cast<int>(product.inner);
  a.fetch(rest, T{-0.0F});
  b.fetch(rest, 0);
#pragma unroll 1
  for (int turn = 0; rest > 0; turn ^= 1) {
    a.publish(slabs[turn][0]);
    b.publish(slabs[turn][1]);
    __syncthreads();
    rest -= tile_depth;
    a.fetch(rest, T{-0.0F});
    b.fetch(rest, 0);
    own.extend(slabs[turn][0], slabs[turn][1]);
  }
  __syncthreads();  // the next tile uses the slabs again
}

template <class Chains, class T>
__device__ __forceinline__ void multiply_tiles(const Tiles<T>& list) {
  for (Index block = blockIdx.x; block < list.block_count; block += gridDim.x) {
    Chains own;
    extend_over_tile(own, find_block(list, block));
    // The tile is looked up again, since keeping it would take registers from the running sums.
    const ProductBlock<T> tile = find_block(list, block);
    const CardProduct<T> product = *tile.product;
    const Strided<T> c = product.c.from(tile.top, tile.left);
    const auto height = static_cast<int>(least(product.height - tile.top, tile_side));
    const auto width = static_cast<int>(least(product.width - tile.left, tile_side));
#pragma unroll
    for (int i = 0; i < chain_side; ++i) {
#pragma unroll
      for (int j = 0; j < chain_side; ++j) {
        if (Chains::row(i) < height && Chains::col(j) < width) {
          T& element = c(Chains::row(i), Chains::col(j));
          element = scaled(product.alpha, own.chains[i][j], product.beta, element);
        }
      }
    }
  }
}

template <class T>
__device__ __forceinline__ void perform(const MultiplyTiles<T>& job) {
  multiply_tiles<PlainChains<T>>(job.list);
}

__device__ __forceinline__ void perform(const MultiplyTensorTiles& job) {
  multiply_tiles<TensorChains>(job.list);
}

}  // namespace kinplace::detail::cuda
