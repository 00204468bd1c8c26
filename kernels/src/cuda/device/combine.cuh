#pragma once

#include <cstring>

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

template <class State, class T>
__device__ __forceinline__ Term<T> load_term(const Terms<T>& terms, Index position, Index col) {
  Term<T> term{terms.x(position, col), 0, 0};
  if constexpr (State::has_products) {
    term.y = terms.y(position, col);
  }
  if constexpr (State::has_index) {
    term.index = terms.labels != nullptr
                     ? terms.labels[position]
                     : terms.first_index + position * terms.row_step + col * terms.col_step;
  }
  return term;
}

/// Adds every `step`th term of a column, loading several before using any to hide memory latency.
template <class State, class T>
__device__ __forceinline__ void add_column(State& state, const Terms<T>& terms, Index begin,
                                           Index end, Index step, Index col) {
  constexpr int batch = 4;
  Index at = begin;
#pragma unroll 1
  for (; at + (batch - 1) * step < end; at += batch * step) {
    Term<T> loaded[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      loaded[i] = load_term<State>(terms, at + i * step, col);
    }
#pragma unroll
    for (const Term<T>& term : loaded) {
      state.add(term);
    }
  }
#pragma unroll 1
  for (; at < end; at += step) {
    state.add(load_term<State>(terms, at, col));
  }
}

/// Merges the accumulators of `lanes` threads, which are `cols` threads apart, into lane 0. Every
/// thread of the block must call this.
template <class State>
__device__ __forceinline__ void merge_lanes(State& state, int lane, int lanes, int cols) {
  constexpr int word_count = sizeof(State) / sizeof(Word);
  __shared__ Word passed[word_count][block_size];
  Word words[word_count];
  // A thread passes its state on once, so no round overwrites what another still reads.
#pragma unroll 1
  for (int half = lanes / 2; half > 0; half /= 2) {
    if (lane >= half && lane < 2 * half) {
      memcpy(words, static_cast<const void*>(&state), sizeof words);
      for (int i = 0; i < word_count; ++i) {
        passed[i][thread_in_block()] = words[i];
      }
    }
    __syncthreads();
    if (lane < half) {
      for (int i = 0; i < word_count; ++i) {
        words[i] = passed[i][thread_in_block() + half * cols];
      }
      State other;
      memcpy(static_cast<void*>(&other), words, sizeof words);
      state.merge(other);
    }
  }
  if (lanes > 1) {
    __syncthreads();  // the next call uses `passed` again
  }
}

template <class State>
__device__ __forceinline__ void store(const Sink<State>& sink, Index slot, Index col,
                                      const State& state) {
  const Index cell = slot * sink.width + col;
  if (sink.states != nullptr) {
    sink.states[cell] = state;
  }
  if (sink.values.data != nullptr && !state.round(sink.values(slot, col))) {
    sink.uncertain[1 + atomicAdd(sink.uncertain, 1)] = cell;
  }
  if constexpr (State::has_index) {
    if (sink.indices.data != nullptr) {
      sink.indices(slot, col) = state.index();
    }
  }
}

/// Gives each piece's columns to teams of lanes x cols threads; a block holds one or more teams.
template <class State>
__device__ __forceinline__ void perform(const Combine<State>& job) {
  const Index width = job.sink.width;
  const int team_size = job.lanes * job.cols;
  const int teams = block_size / team_size;
  const int lane = thread_in_block() % team_size / job.cols;
  const Index col_groups = divide_up(width, job.cols);
  const Index task_count = job.pieces.count * col_groups;

  for (Index first = Index{blockIdx.x} * teams; first < task_count;
       first += Index{gridDim.x} * teams) {
    const Index task = first + thread_in_block() / team_size;
    const Index col = task % col_groups * job.cols + thread_in_block() % job.cols;
    const Piece piece = task < task_count && col < width ? job.pieces[task / col_groups] : Piece{};
    State state = job.start;
    if (job.states == nullptr) {
      add_column(state, job.terms, piece.begin + lane, piece.end, job.lanes, col);
    } else {
#pragma unroll 1
      for (Index at = piece.begin + lane; at < piece.end; at += job.lanes) {
        state.merge(job.states[at * width + col]);
      }
    }
    merge_lanes(state, lane, job.lanes, job.cols);
    if (piece.slot >= 0 && lane == 0) {
      store(job.sink, piece.slot, col, state);
    }
  }
}

}  // namespace kinplace::detail::cuda
