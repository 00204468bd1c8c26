// The kernels of an LU factorisation that cuBLAS lacks.
#pragma once

#include <cooperative_groups.h>

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

__device__ __forceinline__ void perform(const CopyRows& job) {
  const bool goes_down = job.to.is_by_columns();
  for (Index i = thread_in_grid(); i < job.height * job.width; i += threads_in_grid()) {
    const Index position = goes_down ? i % job.height : i / job.width;
    const Index col = goes_down ? i / job.height : i % job.width;
    job.to(job.to_list == nullptr ? position : job.to_list[position], col) =
        job.from(position, col);
  }
}

/// Returns the block's best pivot candidate to every thread. It also acts as a barrier.
__device__ inline Bid best_in_block(Bid own) {
  constexpr int side = 16;
  static_assert(side * side == block_size);
  __shared__ Bid all[block_size];
  __shared__ Bid finalists[side];
  all[thread_in_block()] = own;
  __syncthreads();
  if (thread_in_block() < side) {
    for (int other = thread_in_block() + side; other < block_size; other += side) {
      own = better(own, all[other]);
    }
    finalists[thread_in_block()] = own;
  }
  __syncthreads();
  for (const Bid& finalist : finalists) {
    own = better(own, finalist);
  }
  return own;
}

/// Stores the block's best pivot candidate for the next column, with its values in the leaf.
__device__ inline void offer(const PanelLeaf& leaf, Bid own, Candidate* offers) {
  const Bid best = best_in_block(own);
  Candidate& candidate = offers[blockIdx.x];
  if (thread_in_block() == 0) {
    candidate.bid = best;
  }
  if (best.weight >= 0 && thread_in_block() < leaf.end - leaf.first) {
    candidate.values[thread_in_block()] = leaf.panel(best.row, leaf.first + thread_in_block());
  }
}

__device__ inline Bid bid_of(double value, Index row) {
  // The bits of magnitudes sort as the magnitudes do, with NaN highest.
  return {static_cast<std::int64_t>(to_bits(value) & ~sign_bit), static_cast<std::int32_t>(row),
          static_cast<std::int32_t>(blockIdx.x)};
}

__device__ __forceinline__ void perform(const FindPivot& job) {
  Bid own = no_bid();
  for (Index row = job.top + thread_in_grid(); row < job.bottom; row += threads_in_grid()) {
    own = better(own, bid_of(job.leaf.panel(row, job.col), row));
  }
  offer(job.leaf, own, job.offers);
}

/// Eliminates one row. The pivot row's thread also does the swap, as no other touches row `col`.
__device__ inline void eliminate_row(const EliminateColumn& job, const Candidate& pivot,
                                     Index row) {
  const PanelLeaf& leaf = job.leaf;
  const bool is_exchanged = row == pivot.bid.row;
  const Index source = is_exchanged ? job.col : row;
  const auto own = static_cast<int>(job.col - leaf.first);
  const auto end = static_cast<int>(leaf.end - leaf.first);
  const int begin = is_exchanged ? 0 : own;
  const double multiplier = leaf.panel(source, job.col) / pivot.values[own];
  // All loads come before the stores, which would otherwise make them wait for each other.
  double values[PanelLeaf::widest];
#pragma unroll
  for (int i = 0; i < PanelLeaf::widest; ++i) {
    values[i] = i >= begin && i < end ? leaf.panel(source, leaf.first + i) : 0;
  }
#pragma unroll
  for (int i = 0; i < PanelLeaf::widest; ++i) {
    if (i >= begin && i < end) {
      const double updated = i < own ? values[i] : values[i] - multiplier * pivot.values[i];
      leaf.panel(row, leaf.first + i) = i == own ? multiplier : updated;
    }
  }
  KINPLACE_ROLLED
  for (int i = 0; is_exchanged && i < end; ++i) {
    leaf.panel(job.col, leaf.first + i) = pivot.values[i];
  }
}

__device__ inline void exchange_outside_leaf(const EliminateColumn& job, Index pivot_row) {
  const PanelLeaf& leaf = job.leaf;
  for (Index col = thread_in_grid(); col < job.width; col += threads_in_grid()) {
    if (col < leaf.first || col >= leaf.end) {
      const double lowered = leaf.panel(job.col, col);
      leaf.panel(job.col, col) = leaf.panel(pivot_row, col);
      leaf.panel(pivot_row, col) = lowered;
    }
  }
}

__device__ __forceinline__ void perform(const EliminateColumn& job) {
  Bid own = no_bid();
  for (Index block = thread_in_block(); block < gridDim.x; block += block_size) {
    own = better(own, job.offered[block].bid);
  }
  const Bid winner = best_in_block(own);
  __shared__ Candidate pivot;
  // The compiler loads all values ahead of their use, so those beyond the leaf are set too.
  if (const int i = thread_in_block(); i < PanelLeaf::widest) {
    pivot.values[i] = i < job.leaf.end - job.leaf.first ? job.offered[winner.block].values[i] : 0;
  }
  if (thread_in_block() == 0) {
    pivot.bid = winner;
  }
  if (thread_in_grid() == 0) {
    job.pivots[job.col] = winner.row;
  }
  __syncthreads();
  exchange_outside_leaf(job, winner.row);

  own = no_bid();
  const Index next = job.col + 1;
  for (Index row = next + thread_in_grid(); row < job.height; row += threads_in_grid()) {
    eliminate_row(job, pivot, row);
    own = next < job.leaf.end ? better(own, bid_of(job.leaf.panel(row, next), row)) : own;
  }
  offer(job.leaf, own, job.offers);
}

__device__ __forceinline__ void perform(const FactorLeaf& job) {
  const PanelLeaf& leaf = job.leaf;
  // Two sets of offers take turns, since a block writes the next while others still read the last.
  const auto offers_for = [&](Index col) { return job.offers + col % 2 * gridDim.x; };
  perform(FindPivot{leaf, leaf.first, leaf.first, job.height, offers_for(leaf.first)});
#pragma unroll 1
  for (Index col = leaf.first; col < leaf.end; ++col) {
    cooperative_groups::this_grid().sync();
    perform(EliminateColumn{leaf, col, job.height, job.width, offers_for(col), offers_for(col + 1),
                            job.pivots});
  }
}

}  // namespace kinplace::detail::cuda
