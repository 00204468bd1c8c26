#pragma once

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

/// Integer additions commute, so the atomics give the same sum in any order.
static __global__ void __launch_bounds__(block_size) add_strands(AddStrands job) {
  using Word = unsigned long long;  // the type that atomicAdd takes
  for (Index i = thread_in_grid(); i < job.strand_count; i += threads_in_grid()) {
    const Strand strand = job.strands[i];
    LongSum own;
    add_strided(own, job.values, strand.begin, strand.end, strand.stride);
    own.carry();
    auto* words = reinterpret_cast<Word*>(job.sums[strand.sum].words());
    for (int word = 0; word < LongSum::word_count; ++word) {
      if (own.words()[word] != 0) {
        atomicAdd(words + word, static_cast<Word>(own.words()[word]));
      }
    }
  }
}

static __global__ void __launch_bounds__(block_size) round_long_sums(RoundLongSums job) {
  for (Index i = thread_in_grid(); i < job.count; i += threads_in_grid()) {
    job.rounded[i] = job.sums[i].rounded();
  }
}

}  // namespace kinplace::detail::cuda
