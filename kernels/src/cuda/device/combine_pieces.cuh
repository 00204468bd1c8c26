#pragma once

#include "cuda/device/grid.cuh"
#include "exact/pair_sum.hpp"

namespace kinplace::detail::cuda {

/// A NaN stands for "inexact", since it makes every later sum that takes these terms inexact too.
class ShortSum {
 public:
  static constexpr int term_count = 2;

  __device__ void add(double value) { exact_ &= pair_.add(value); }

  [[nodiscard]] __device__ double term(int i) const {
    if (i == 1) {
      return pair_.low_term();
    }
    return exact_ ? pair_.high : from_bits(nan_bits);
  }

 private:
  PairSum pair_;
  bool exact_ = true;
};

template <Combine Which>
class Extreme {
 public:
  static constexpr int term_count = 1;

  __device__ void add(double value) {
    value_ = Which == Combine::min ? lesser(value_, value) : greater(value_, value);
  }

  [[nodiscard]] __device__ double term(int /*i*/) const { return value_; }

 private:
  double value_ = from_bits(Which == Combine::min ? infinity_bits : infinity_bits | sign_bit);
};

/// Leaves the combination of all lanes in lane 0. Every thread of the block must call it.
template <class Accumulator>
__device__ void merge_lanes(Accumulator& accumulator, int lane, const CombinePieces& job,
                            double (*passed)[block_size]) {
  const int thread = thread_in_block();
  // A thread passes its terms on once, so no round overwrites what another still reads.
  for (int half = job.lanes / 2; half > 0; half /= 2) {
    if (lane >= half && lane < 2 * half) {
      for (int i = 0; i < Accumulator::term_count; ++i) {
        passed[i][thread] = accumulator.term(i);
      }
    }
    __syncthreads();
    if (lane < half) {
      for (int i = 0; i < Accumulator::term_count; ++i) {
        accumulator.add(passed[i][thread + half * job.cols]);
      }
    }
  }
  if (job.lanes > 1) {
    __syncthreads();  // the next piece uses `passed` again
  }
}

/// A team of lanes x cols threads takes one piece's columns; a block holds one team or many.
template <class Accumulator>
__device__ void combine_with(const CombinePieces& job, double (*passed)[block_size]) {
  const int team_size = job.lanes * job.cols;
  const int teams = block_size / team_size;
  const int lane = thread_in_block() % team_size / job.cols;
  const Index col_groups = divide_up(job.width, job.cols);
  const Index task_count = job.piece_count * col_groups;

  for (Index first = Index{blockIdx.x} * teams; first < task_count;
       first += Index{gridDim.x} * teams) {
    const Index task = first + thread_in_block() / team_size;
    const Index col = task % col_groups * job.cols + thread_in_block() % job.cols;
    const bool active = task < task_count && col < job.width;
    const Piece piece = active ? job.pieces[task / col_groups] : Piece{};
    Accumulator accumulator;
    add_strided(accumulator, job.values, (piece.begin + lane) * job.width + col,
                piece.end * job.width, job.lanes * job.width);
    merge_lanes(accumulator, lane, job, passed);
    if (active && lane == 0) {
      for (int i = 0; i < Accumulator::term_count; ++i) {
        job.terms[(piece.slot * Accumulator::term_count + i) * job.width + col] =
            accumulator.term(i);
      }
    }
  }
}

static __global__ void __launch_bounds__(block_size) combine_pieces(CombinePieces job) {
  __shared__ double passed[ShortSum::term_count][block_size];
  if (job.combine == Combine::sum) {
    combine_with<ShortSum>(job, passed);
  } else if (job.combine == Combine::min) {
    combine_with<Extreme<Combine::min>>(job, passed);
  } else {
    combine_with<Extreme<Combine::max>>(job, passed);
  }
}

}  // namespace kinplace::detail::cuda
