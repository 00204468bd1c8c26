#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "cpu/rows/simd_reduce.hpp"
#include "kernels/exact/partials.hpp"

namespace kinplace::detail {

/// Combines rows exactly, column by column. A column's sum lives in a pair of doubles; rows that
/// would make the pair inexact go to a LongSum beside it.
class ColumnCombiner {
 public:
  /// `op` is sum, min or max.
  ColumnCombiner(const SimdReduce& simd, Op op, Index width);

  void add(RowList rows, Lookahead& ahead);
  void add(const ColumnCombiner& other);

  /// Each of these ends a combination, and leaves the combiner ready for the next.
  void round_into(MatrixView<double> out, Index row);
  void move_into(Partials& partials, Index partial, std::mutex& further_rows_guard);

 private:
  LongSum& spill(Index col);
  void clear();

  SimdReduce simd_;
  Op op_;
  Index width_;
  std::vector<double> high_;  ///< Also the extremes, for min and max.
  std::vector<double> low_;
  std::vector<double> low_terms_;  ///< Scratch space.
  std::vector<LongSum> spills_;
  std::vector<Index> spilled_cols_;  ///< The column of each of `spills_`.
  std::vector<Index> spill_of_;      ///< By column; -1 for none.
};

}  // namespace kinplace::detail
