#pragma once

#include <mutex>
#include <vector>

#include "cpu/rows/simd_reduce.hpp"
#include "kernels/exact/partials.hpp"

namespace kinplace::detail {

/// Combines rows exactly, column by column. A column's sum is kept in a pair of doubles; rows that
/// would make the pair inexact are added to a long accumulator for that column instead.
class ColumnCombiner {
 public:
  /// `op` is sum, min or max.
  ColumnCombiner(const SimdReduce& simd, Op op, Index width);

  void add(RowList rows, Lookahead& ahead);
  void add(const ColumnCombiner& other);

  /// Both of these write out the result, and reset the combiner for the next one.
  void round_into(MatrixView<double> out, Index row);
  void move_into(Partials& partials, Index partial, std::mutex& further_rows_guard);

 private:
  LongSum& spill(Index col);
  void clear();

  SimdReduce simd_;
  Op op_;
  Index width_;
  std::vector<double> high_;  ///< The high part of each column's sum, or its min or max.
  std::vector<double> low_;
  std::vector<double> low_terms_;
  std::vector<LongSum> spills_;
  std::vector<Index> spilled_cols_;  ///< The column of each of `spills_`.
  std::vector<Index> spill_of_;      ///< Each column's index in `spills_`, or -1.
};

}  // namespace kinplace::detail
