// Combines lists of terms. A team of threads sums each column in two doubles and a bound. Where
// that does not settle the result, its first thread does the sum again in a long accumulator, so
// the host never has to wait between the levels of a sweep.
#pragma once

#include <cfloat>

#include "cuda/device/combine.cuh"
#include "cuda/device/list_terms.cuh"

namespace kinplace::detail::cuda {

struct ListTally {
  SumTally sum;
  std::int64_t key = INT64_MAX;  ///< The extreme's key.

  __device__ __forceinline__ void add(CombineLists::Rule rule, std::uint64_t bits, Number type) {
    if (rule == CombineLists::Rule::sum) {
      for_each_term(bits, type, [&](double term) { sum.add({term, 0, 0}); });
    } else {
      key = least(key, key_of(bits, type, rule == CombineLists::Rule::min));
    }
  }

  __device__ __forceinline__ void merge(const ListTally& other) {
    sum.merge(other.sum);
    key = least(key, other.key);
  }
};

/// The first two of the doubles whose exact sum is a partial result, and how many more there are.
struct Expansion {
  double high = -0.0;
  double low = -0.0;
  int depth = 0;
};

/// Takes the nearest double off `sum` until nothing is left, as Partials::set does. All but the
/// first two go to `further`, `step` elements apart, if that is set.
__device__ __forceinline__ Expansion expand(LongSum& sum, double* further, Index step) {
  Expansion parts;
#pragma unroll 1
  for (int row = 0;; ++row) {
    double term = sum.rounded();
    if (sum.is_finite() && std::fabs(term) > DBL_MAX) {
      term = term > 0 ? DBL_MAX : -DBL_MAX;
    }
    parts.high = row == 0 ? term : parts.high;
    if (term == 0 || !sum.is_finite()) {
      return parts;
    }
    parts.low = row == 1 ? term : parts.low;
    parts.depth = row < 2 ? 0 : row - 1;
    if (row >= 2 && further != nullptr) {
      further[(row - 2) * step] = term;
    }
    sum.add(-term);
  }
}

/// Returns the column's place in the first further row of a partial result, which has some. All
/// its further rows get the identity in that column, and their number from the first column.
__device__ __forceinline__ double* clear_further_rows(const CombineLists& job, Index partial,
                                                      Index col) {
  const Index width = job.operands.width;
  double* const first = job.leaving.further + job.leaving.starts[partial] * (width + 1) + col;
#pragma unroll 1
  for (Index row = 0; row < job.leaving.depths[partial]; ++row) {
    first[row * (width + 1)] = -0.0;
    if (col == 0) {
      first[row * (width + 1) + width] = static_cast<double>(partial);
    }
  }
  return first;
}

__device__ __forceinline__ void store_short_form(const CombineLists& job, Index partial, Index col,
                                                 const Expansion& parts) {
  job.leaving.short_forms[2 * partial * job.operands.width + col] = parts.high;
  job.leaving.short_forms[(2 * partial + 1) * job.operands.width + col] = parts.low;
  if (parts.depth > 0) {
    const int before = atomicMax(job.leaving.depths + partial, parts.depth);
    atomicAdd(job.count, before < parts.depth ? parts.depth - before : 0);
  }
}

__device__ __forceinline__ void finish_sum(const CombineLists& job, Index list, Index col,
                                           const SumTally& sum) {
  using Pass = CombineLists::Pass;
  const ListOperands& operands = job.operands;
  const Index target = job.targets[list];
  const bool rounds = job.pass == Pass::round || job.pass == Pass::check;
  double* const further =
      job.pass == Pass::further_rows ? clear_further_rows(job, target, col) : nullptr;
  Expansion parts{sum.high(), sum.low()};
  double result = 0;
  bool fits = true;
  if (!(rounds ? round_sum(sum, operands.type, result) : sum.is_exact())) {
    LongSum exact;
    add_terms(job, list, col, 0, 1, [&](std::uint64_t bits, Number type) {
      for_each_term(bits, type, [&](double term) { exact.add(term); });
    });
    if (rounds) {
      fits = round_sum(exact, operands.type, result);
    } else {
      parts = expand(exact, further, operands.width + 1);
    }
  }
  if (job.pass == Pass::round) {
    const bool is_empty = !operands.keeps && job.offsets[list] == job.offsets[list + 1];
    store_number(operands.results.at(target, col), is_empty ? 0.0 : result, operands.type);
  } else if (job.pass == Pass::short_forms) {
    store_short_form(job, target, col, parts);
  } else if (!fits) {
    atomicMax(job.count, 1);
  }
}

__device__ __forceinline__ void finish_extreme(const CombineLists& job, Index target, Index col,
                                               std::int64_t key) {
  const ListOperands& operands = job.operands;
  const double extreme = number_with(key, operands.type, job.rule == CombineLists::Rule::min);
  if (job.pass == CombineLists::Pass::short_forms) {
    job.leaving.short_forms[target * operands.width + col] = extreme;
  } else {
    store_number(operands.results.at(target, col), extreme, operands.type);
  }
}

/// Adjacent threads take adjacent columns, so a team's threads lie `teams` apart.
__device__ __forceinline__ void combine_step(const CombineLists& job, const ListStep& step) {
  const Index width = job.operands.width;
  const int lanes = static_cast<int>(step.lanes);
  const int teams = block_size / lanes;
  const int lane = thread_in_block() / teams;
  const Index end = step.end * width;
#pragma unroll 1
  for (Index first = step.first * width + Index{blockIdx.x} * teams; first < end;
       first += Index{gridDim.x} * teams) {
    const Index cell = first + thread_in_block() % teams;
    const Index list = cell / width;
    const Index col = cell - list * width;
    const bool has_work = cell < end && (job.pass != CombineLists::Pass::further_rows ||
                                         job.leaving.depths[job.targets[list]] > 0);
    ListTally tally;
    if (has_work) {
      add_terms(job, list, col, lane, lanes,
                [&](std::uint64_t bits, Number type) { tally.add(job.rule, bits, type); });
    }
    merge_lanes(tally, lane, lanes, teams);
    if (has_work && lane == 0 && job.rule == CombineLists::Rule::sum) {
      finish_sum(job, list, col, tally.sum);
    } else if (has_work && lane == 0) {
      finish_extreme(job, job.targets[list], col, tally.key);
    }
  }
}

__device__ __forceinline__ void perform(const CombineLists& job) {
#pragma unroll 1
  for (Index step = 0; step < job.step_count; ++step) {
    combine_step(job, ListStep(job.steps[step]));
    __syncthreads();
  }
}

__device__ __forceinline__ void perform(const PlaceFurtherRows& job) {
  for (Index i = thread_in_grid(); i < job.partial_count; i += threads_in_grid()) {
    if (const int depth = job.leaving.depths[i]; depth > 0) {
      job.leaving.starts[i] = atomicAdd(job.placed, depth);
    }
  }
}

}  // namespace kinplace::detail::cuda
