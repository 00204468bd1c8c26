// The kernels that gather and scatter rows of any type.
#pragma once

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

__device__ __forceinline__ void move_word(std::byte* to, const std::byte* from, int size) {
  if (size == 8) {
    *reinterpret_cast<std::uint64_t*>(to) = *reinterpret_cast<const std::uint64_t*>(from);
  } else if (size == 4) {
    *reinterpret_cast<std::uint32_t*>(to) = *reinterpret_cast<const std::uint32_t*>(from);
  } else {
    *to = *from;
  }
}

__device__ __forceinline__ void perform(const MoveRows& job) {
  const int lanes = 1 << job.lane_bits;
  for (Index i = thread_in_grid() >> job.lane_bits; i < job.rows;
       i += threads_in_grid() >> job.lane_bits) {
    const Index source = job.from_list == nullptr ? i : job.from_list[i];
    const Index target = job.to_list == nullptr ? i : job.to_list[i];
#pragma unroll 1
    for (Index col = thread_in_block() & (lanes - 1); col < job.cols; col += lanes) {
#pragma unroll 1
      for (Index at = 0; at < job.element_size; at += job.word_size) {
        move_word(job.to.at(target, col) + at, job.from.at(source, col) + at, job.word_size);
      }
    }
  }
}

__device__ __forceinline__ void perform(const MoveRuns& job) {
  for (Index word = thread_in_grid(); word < job.words; word += threads_in_grid()) {
    const WordRun run = job.runs[owner_of(word, job.words, job.runs, job.run_count)];
    move_word(job.to + word * job.word_size,
              job.from + (run.source + word - run.first_block) * job.word_size, job.word_size);
  }
}

}  // namespace kinplace::detail::cuda
