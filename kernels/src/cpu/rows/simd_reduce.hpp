#pragma once

#include <span>

#include <kinplace/kernels/matrix_view.hpp>

#include "cpu/common/lookahead.hpp"

namespace kinplace::detail {

/// Pointers to rows of equal width. Each row is contiguous, but they may be anywhere in memory.
using RowList = std::span<const double* const>;

/// Column-wise reductions for one instruction set.
struct SimdReduce {
  /// Adds columns [begin, end) of `rows` to the PairSums held in `high` and `low`. Stops at the
  /// first column whose pair might not stay exact, leaves that pair and all later ones unchanged,
  /// and returns it; otherwise returns `end`.
  Index (*add)(RowList rows, Index begin, Index end, double* high, double* low, Lookahead& ahead);
  /// Writes PairSum::low_term of each element of `low`.
  void (*low_terms)(std::span<const double> low, double* terms);
  /// Writes PairSum::rounded of each pair, and sets the pair to -0.
  void (*round)(std::span<double> high, double* low, double* out);
  /// Folds each column of `rows` into its element of `extremes`.
  void (*min)(RowList rows, std::span<double> extremes);
  void (*max)(RowList rows, std::span<double> extremes);
};

/// Returns the kernels for the best instruction set that the CPU has.
[[nodiscard]] SimdReduce simd_reduce();

}  // namespace kinplace::detail
