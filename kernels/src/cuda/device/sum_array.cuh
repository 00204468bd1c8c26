#pragma once

#include "cuda/device/combine.cuh"

namespace kinplace::detail::cuda {

template <class State>
struct alignas(SumArray<State>::pack_bytes) Pack {
  static constexpr int size = SumArray<State>::pack_bytes / sizeof(typename State::Value);
  typename State::Value values[size];
};

/// Adds `Count` packs that are one grid stride apart, loading them all before it uses the first.
template <int Count, class State>
__device__ __forceinline__ void add_packs(State& state, const SumArray<State>& job, Index first) {
  Pack<State> x[Count];
  Pack<State> y[Count] = {};
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    const Index pack = first + i * threads_in_grid();
    x[i] = reinterpret_cast<const Pack<State>*>(job.x + job.head)[pack];
    if constexpr (State::has_products) {
      y[i] = reinterpret_cast<const Pack<State>*>(job.y + job.head)[pack];
    }
  }
#pragma unroll
  for (int i = 0; i < Count; ++i) {
#pragma unroll
    for (int j = 0; j < Pack<State>::size; ++j) {
      state.add({x[i].values[j], y[i].values[j], 0});
    }
  }
}

template <class State>
__device__ __forceinline__ void perform(const SumArray<State>& job) {
  constexpr int batch = State::has_products ? 2 : 4;
  const Index packs = (job.count - job.head) / Pack<State>::size;
  State state;
  Index pack = thread_in_grid();
#pragma unroll 1
  for (; pack + (batch - 1) * threads_in_grid() < packs; pack += batch * threads_in_grid()) {
    add_packs<batch>(state, job, pack);
  }
#pragma unroll 1
  for (; pack < packs; pack += threads_in_grid()) {
    add_packs<1>(state, job, pack);
  }

  // The first threads take the few elements before and after the packs.
  const Index loose = thread_in_grid();
  if (const Index at = loose < job.head ? loose : loose + packs * Pack<State>::size;
      at < job.count) {
    state.add({job.x[at], State::has_products ? job.y[at] : 0, 0});
  }

  merge_lanes(state, thread_in_block(), block_size, 1);
  if (thread_in_block() == 0) {
    job.states[blockIdx.x] = state;
  }
}

}  // namespace kinplace::detail::cuda
