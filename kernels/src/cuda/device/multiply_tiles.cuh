#pragma once

#include <cmath>

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

/// The part of both operands that a block holds at a time: `depth` values of k.
struct Slab {
  static constexpr int depth = 16;
  double a[MultiplyTiles::rows][depth + 1];  // the odd length spreads a column over the banks
  double factor[depth][MultiplyTiles::cols];
};

/// One thread's share of a tile. The block's threads form a square, which is laid over the tile
/// and over each operand as often as it fits.
class TileShare {
 public:
  __device__ TileShare(const BandProduct& job, const Band& band, Index left)
      : job_(job), band_(band), left_(left) {}

  /// Beyond the inner size the product is -0, which changes no chain, not even one at -0.
  __device__ void fetch(Index first_k) {
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const Index row = band_.begin + (y_ + i * side);
      const Index k = first_k + x_;
      next_a_[i] = row < band_.end && k < job_.inner ? job_.a[row * job_.inner + k] : -0.0;
    }
#pragma unroll
    for (int j = 0; j < cols; ++j) {
      const Index col = left_ + (x_ + j * side);
      const Index k = first_k + y_;
      next_factor_[j] = col < job_.width && k < job_.inner
                            ? job_.factors[(band_.factor * job_.inner + k) * job_.width + col]
                            : 0.0;
    }
  }

  __device__ void publish(Slab& slab) const {
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      slab.a[y_ + i * side][x_] = next_a_[i];
    }
#pragma unroll
    for (int j = 0; j < cols; ++j) {
      slab.factor[y_][x_ + j * side] = next_factor_[j];
    }
  }

  __device__ void extend_chains(const Slab& slab) {
#pragma unroll
    for (int k = 0; k < Slab::depth; ++k) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
#pragma unroll
        for (int j = 0; j < cols; ++j) {
          chains_[i][j] =
              fma(slab.a[y_ + i * side][k], slab.factor[k][x_ + j * side], chains_[i][j]);
        }
      }
    }
  }

  __device__ void store() const {
#pragma unroll
    for (int i = 0; i < rows; ++i) {
#pragma unroll
      for (int j = 0; j < cols; ++j) {
        const Index row = band_.begin + (y_ + i * side);
        const Index col = left_ + (x_ + j * side);
        if (row < band_.end && col < job_.width) {
          job_.c[row * job_.width + col] = chains_[i][j];
        }
      }
    }
  }

 private:
  static constexpr int side = Slab::depth;
  static constexpr int rows = MultiplyTiles::rows / side;
  static constexpr int cols = MultiplyTiles::cols / side;
  static_assert(side * side == block_size);

  BandProduct job_;
  Band band_;
  Index left_;
  int x_ = thread_in_block() % side;
  int y_ = thread_in_block() / side;
  double next_a_[rows] = {};
  double next_factor_[cols] = {};
  double chains_[rows][cols] = {};
};

static __global__ void __launch_bounds__(block_size) multiply_tiles(MultiplyTiles tiles) {
  __shared__ Slab slab;
  const BandProduct& job = tiles.product;
  const Index across = divide_up(job.width, MultiplyTiles::cols);
  for (Index tile = blockIdx.x; tile < job.band_count * across; tile += gridDim.x) {
    TileShare share(job, job.bands[tile / across], tile % across * MultiplyTiles::cols);
    share.fetch(0);
    for (Index k = 0; k < job.inner; k += Slab::depth) {
      share.publish(slab);
      __syncthreads();
      share.fetch(k + Slab::depth);  // in flight while the chains grow
      share.extend_chains(slab);
      __syncthreads();
    }
    share.store();
  }
}

}  // namespace kinplace::detail::cuda
