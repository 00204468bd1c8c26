// Reduces segments whose pattern is kept on the GPU. The first kernel reads each value once, with
// neighbouring threads on neighbouring elements, and needs neither shared memory nor a barrier. The
// other two run only if it has left a sum uncertain.
#pragma once

#include <type_traits>

#include "cuda/device/long_sums.cuh"
#include "cuda/device/numbers.cuh"

namespace kinplace::detail::cuda {

__device__ __forceinline__ std::uint64_t load_at(const SegmentJob& job, int position, Index col) {
  return load_bits(job.x.at(job.list == nullptr ? position : job.list[position], col), job.type);
}

__device__ __forceinline__ void take(SumTally& sum, std::uint64_t bits, Number type,
                                     bool /*is_min*/) {
  for_each_term(bits, type, [&](double term) { sum.add({term, 0, 0}); });
}

__device__ __forceinline__ void take(KeyTally& best, std::uint64_t bits, Number type, bool is_min) {
  best.merge({key_of(bits, type, is_min)});
}

__device__ __forceinline__ void take(LongSum& sum, std::uint64_t bits, Number type,
                                     bool /*is_min*/) {
  for_each_term(bits, type, [&](double term) { sum.add(term); });
}

/// Takes the terms that have arrived for a piece's segment, if any.
template <class Tally>
__device__ __forceinline__ void take_arrivals(Tally& tally, const SegmentJob& job, RowPiece piece,
                                              Index col) {
  if (job.arrivals.offsets == nullptr) {
    return;
  }
  const bool holds_bits = std::is_same_v<Tally, KeyTally> && job.type == Number::int64;
  const std::int32_t* const ends = job.arrivals.offsets + job.segments[piece.whole];
#pragma unroll 1
  for (int row = ends[0]; row < ends[1]; ++row) {
    take(tally, to_bits(job.arrivals.terms[row * job.width + col]),
         holds_bits ? Number::int64 : Number::float64, job.is_min);
  }
}

/// Takes every `step`th row of a piece, loading several before using any to hide memory latency.
template <class Tally>
__device__ __forceinline__ void take_rows(Tally& tally, const SegmentJob& job, RowPiece piece,
                                          int lane, int step, Index col) {
  constexpr int batch = 4;
  const int length = piece.end - piece.begin;
#pragma unroll 1
  for (int at = lane; at < length; at += batch * step) {
    std::uint64_t bits[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      bits[i] = at + i * step < length ? load_at(job, piece.begin + at + i * step, col) : 0;
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (at + i * step < length) {
        take(tally, bits[i], job.type, job.is_min);
      }
    }
  }
}

/// Returns the tally of the thread that is `distance` higher in the warp.
template <class Tally>
__device__ __forceinline__ Tally from_above(Tally tally, int distance) {
  Word words[sizeof(Tally) / sizeof(Word)];
  memcpy(words, static_cast<const void*>(&tally), sizeof words);
#pragma unroll
  for (Word& word : words) {
    word = __shfl_down_sync(0xffff'ffff, word, distance);
  }
  memcpy(static_cast<void*>(&tally), words, sizeof words);
  return tally;
}

__device__ __forceinline__ double* short_form_of(const SegmentJob& job, RowPiece piece, Index col) {
  return job.short_forms + Index{~piece.target} * 2 * job.width + col;
}

__device__ __forceinline__ void store_sum(const SegmentJob& job, RowPiece piece, Index col,
                                          double sum) {
  if (job.is_mean) {
    const RowPiece whole = job.pieces[piece.whole];
    const Index count = job.arrivals.counts == nullptr
                            ? whole.end - whole.begin
                            : job.arrivals.counts[job.segments[piece.whole]];
    sum = canonical(sum / static_cast<double>(count));
  }
  store_number(job.out.at(piece.target, col), sum, job.type);
}

__device__ __forceinline__ void finish(const SegmentJob& job, RowPiece piece, Index col,
                                       const SumTally& sum) {
  if (double result = 0; piece.target >= 0 && round_sum(sum, job.type, result)) {
    store_sum(job, piece, col, result);
  } else if (piece.target < 0 && sum.is_exact()) {
    short_form_of(job, piece, col)[0] = sum.high();
    short_form_of(job, piece, col)[job.width] = sum.low();
  } else {
    job.notes[SegmentJob::first_uncertain + atomicAdd(job.notes + SegmentJob::uncertain_count, 1)] =
        piece.whole * job.width + col;
  }
}

__device__ __forceinline__ void finish(const SegmentJob& job, RowPiece piece, Index col,
                                       const KeyTally& best) {
  const double result = number_with(best.key, job.type, job.is_min);
  if (piece.target >= 0) {
    store_number(job.out.at(piece.target, col), result, job.type);
  } else {
    job.short_forms[~piece.target * job.width + col] = result;
  }
}

template <class Tally>
__device__ __forceinline__ void perform(const ReduceRows<Tally>& launch) {
  const SegmentJob& job = launch.job;
  const int team_bits = launch.lane_bits + launch.col_bits;
  const int lanes = 1 << launch.lane_bits;
  const int lane = thread_in_warp() >> launch.col_bits & (lanes - 1);
  const Index groups = (job.width + (1 << launch.col_bits) - 1) >> launch.col_bits;
  const Index threads = launch.count * groups << team_bits;
  // All threads of a warp leave this loop together, because they all take part in its shuffles.
  for (Index thread = thread_in_grid(); thread - thread_in_warp() < threads;
       thread += threads_in_grid()) {
    const Index task = thread >> team_bits;
    const Index number = groups == 1 ? task : task / groups;
    const Index col = ((task - number * groups) << launch.col_bits) +
                      (thread_in_warp() & ((1 << launch.col_bits) - 1));
    const bool is_busy = thread < threads && col < job.width;
    const RowPiece piece = is_busy ? job.pieces[launch.first + number] : RowPiece{};
    Tally tally;
    if (launch.from == nullptr) {
      take_rows(tally, job, piece, lane, lanes, col);
    } else {
#pragma unroll 1
      for (int at = piece.begin + lane; at < piece.end; at += lanes) {
        tally.merge(launch.from[at * job.width + col]);
      }
    }
#pragma unroll 1
    for (int half = lanes / 2; half > 0; half /= 2) {
      tally.merge(from_above(tally, half << launch.col_bits));
    }
    if (is_busy && lane == 0 && launch.to != nullptr) {
      launch.to[piece.target * job.width + col] = tally;
    } else if (is_busy && lane == 0) {
      take_arrivals(tally, job, piece, col);
      finish(job, piece, col, tally);
    }
  }
}

__device__ __forceinline__ void add_rows(LongSum& sum, const SegmentJob& job, RowPiece piece,
                                         Index col) {
#pragma unroll 1
  for (int at = piece.begin; at < piece.end; ++at) {
    take(sum, load_at(job, at, col), job.type, false);
  }
}

__device__ __forceinline__ void perform(const AddLongRows& launch) {
  const auto& [sums, first_long] = launch.long_rows;
  const Index width = launch.job.width;
  for (Index i = thread_in_grid(); i < launch.count * width; i += threads_in_grid()) {
    const RowPiece part = launch.job.pieces[launch.first + i / width];
    LongSum own;
    add_rows(own, launch.job, part, i % width);
    add_atomically(sums[(part.whole - first_long) * width + i % width], own);
  }
}

/// Writes the terms of a partial result, as Partials::set does.
__device__ __forceinline__ void peel(const SettleRows& launch, RowPiece piece, Index col,
                                     LongSum& sum) {
  constexpr double largest = 0x1.fffffffffffffp1023;
  const SegmentJob& job = launch.job;
  double* const form = short_form_of(job, piece, col);
  form[job.width] = -0.0;
#pragma unroll 1
  for (Index row = 0;; ++row) {
    double term = sum.rounded();
    if (term == 0 || !sum.is_finite()) {
      form[0] = row == 0 ? term : form[0];
      return;
    }
    term = term > largest ? largest : (term < -largest ? -largest : term);
    if (row < 2) {
      form[row * job.width] = term;
    } else if (const Index at = atomicAdd(job.notes + SegmentJob::further_count, 1);
               at < launch.room) {
      launch.further[at] = {~piece.target * job.width + col, term};
    }
    sum.add(-term);
  }
}

__device__ __forceinline__ void perform(const SettleRows& launch) {
  const SegmentJob& job = launch.job;
  for (Index i = thread_in_grid(); i < launch.count; i += threads_in_grid()) {
    const Index cell = job.notes[SegmentJob::first_uncertain + i];
    const RowPiece piece = job.pieces[cell / job.width];
    const Index col = cell % job.width;
    if (piece.target >= 0 && job.out.data == nullptr) {
      continue;
    }
    LongSum sum;
    if (const Index own = cell - launch.long_rows.first * job.width; own >= 0) {
      sum = launch.long_rows.sums[own];
    } else {
      add_rows(sum, job, piece, col);
    }
    take_arrivals(sum, job, piece, col);
    if (double result = 0; piece.target < 0) {
      peel(launch, piece, col, sum);
    } else if (round_sum(sum, job.type, result)) {
      store_sum(job, piece, col, result);
    } else {
      atomicAdd(job.notes + SegmentJob::overflow_count, 1);
    }
  }
}

}  // namespace kinplace::detail::cuda
