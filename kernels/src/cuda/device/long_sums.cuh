#pragma once

#include "cuda/device/combine.cuh"

namespace kinplace::detail::cuda {

/// Integer additions commute, so the atomics give the same sum in any order.
template <class Digits>
__device__ __forceinline__ void add_atomically(Digits& sum, Digits& own) {
  own.carry();
  auto* words = reinterpret_cast<Word*>(sum.words());
#pragma unroll 1
  for (int word = 0; word < Digits::word_count; ++word) {
    if (own.words()[word] != 0) {
      atomicAdd(words + word, static_cast<Word>(own.words()[word]));
    }
  }
}

template <class State>
__device__ __forceinline__ void perform(const AddStrands<State>& job) {
  for (Index strand = thread_in_grid(); strand < job.strand_count; strand += threads_in_grid()) {
    const Index owner = owner_of(strand, job.strand_count, job.cells, job.cell_count);
    const Cell cell = job.cells[owner];
    const Index count = (cell.piece.end - cell.piece.begin) * cell.cols;
    typename State::Exact own;
#pragma unroll 1
    for (Index i = strand - cell.first_block; i < count; i += cell.strands) {
      const Index row = cell.cols == 1 ? i : i / cell.cols;
      const auto term =
          load_term<State>(job.terms, cell.piece.begin + row, cell.col + (i - row * cell.cols));
      if constexpr (State::has_products) {
        own.add_product(term.x, term.y);
      } else {
        own.add(term.x);
      }
    }
    add_atomically(job.sums[owner].digits(), own.digits());
  }
}

template <class State>
__device__ __forceinline__ void perform(const RoundLongSums<State>& job) {
  for (Index i = thread_in_grid(); i < job.cell_count; i += threads_in_grid()) {
    job.values(job.cells[i].piece.slot, job.cells[i].col) = job.sums[i].value();
  }
}

}  // namespace kinplace::detail::cuda
