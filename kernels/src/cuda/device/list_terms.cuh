// Reads the terms of a list. Each is passed on as add(bits, type), in the form of numbers.cuh.
#pragma once

#include "cuda/device/numbers.cuh"

namespace kinplace::detail::cuda {

template <class T>
__device__ __forceinline__ T& element_at(const ByteRows& rows, Index row, Index col) {
  return *reinterpret_cast<T*>(rows.at(row, col));
}

template <class Add>
__device__ __forceinline__ void add_arrived(const CombineLists& job, Index partial, Index col,
                                            const Add& add) {
  const ArrivedRows& arrived = job.operands.arrived;
  const Index width = job.operands.width;
  // Only an extreme of integers travels as something other than a double.
  const bool is_integer = job.operands.type == Number::int64 && job.rule != CombineLists::Rule::sum;
  const Number type = is_integer ? Number::int64 : Number::float64;
#pragma unroll 1
  for (Index row = 0; row < arrived.short_rows; ++row) {
    add(to_bits(arrived.short_forms[(partial * arrived.short_rows + row) * width + col]), type);
  }
  const auto number = static_cast<double>(partial);
  const auto owner = [&](Index row) { return arrived.further[row * (width + 1) + width]; };
  Index row = 0;
  for (Index end = arrived.further_count; row < end;) {
    const Index middle = (row + end) / 2;
    if (owner(middle) < number) {
      row = middle + 1;
    } else {
      end = middle;
    }
  }
#pragma unroll 1
  for (; row < arrived.further_count && owner(row) == number; ++row) {
    add(to_bits(arrived.further[row * (width + 1) + col]), type);
  }
}

/// Returns one column of a source's row of doubles, times its link's matrix and scalar.
__device__ __forceinline__ double link_term(const ListOperands& operands, Index source, Index link,
                                            Index col) {
  const LinkFactors& factors = operands.factors;
  const double* const row = source >= 0 ? &element_at<double>(operands.terms, source, 0)
                                        : operands.arrived.short_forms + ~source * operands.width;
  const Index step = source >= 0 ? operands.terms.col_stride / Index{sizeof(double)} : 1;
  double term = 0;
  if (ByteRows matrix = factors.matrices; matrix.data != nullptr) {
    matrix.data += factors.matrix_of == nullptr ? 0 : factors.matrix_of[link] * factors.matrix_step;
#pragma unroll 4
    for (Index k = 0; k < operands.width; ++k) {
      term = std::fma(row[k * step], element_at<double>(matrix, k, col), term);
    }
  } else {
    term = row[col * step];
  }
  return factors.scalars == nullptr ? term : factors.scalars[link] * term;
}

/// Calls add(term) for the share of one of `lanes` threads in a column of a list.
template <class Add>
__device__ __forceinline__ void add_terms(const CombineLists& job, Index list, Index col,
                                          Index lane, Index lanes, const Add& add) {
  const ListOperands& operands = job.operands;
  if (operands.keeps && lane == 0) {
    add(load_bits(operands.results.at(job.targets[list], col), operands.type), operands.type);
  }
  const Index end = job.offsets[list + 1];
#pragma unroll 1
  for (Index at = job.offsets[list] + lane; at < end; at += lanes) {
    const Index source = job.sources[at];
    if (job.links != nullptr && job.links[at] >= 0) {
      add(to_bits(link_term(operands, source, job.links[at], col)), Number::float64);
    } else if (source >= 0) {
      add(load_bits(operands.terms.at(source, col), operands.type), operands.type);
    } else {
      add_arrived(job, ~source, col, add);
    }
  }
}

}  // namespace kinplace::detail::cuda
