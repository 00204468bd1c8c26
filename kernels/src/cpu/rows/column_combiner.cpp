#include "cpu/rows/column_combiner.hpp"

#include <algorithm>
#include <array>

#include "kernels/exact/pair_sum.hpp"

namespace kinplace::detail {

ColumnCombiner::ColumnCombiner(const SimdReduce& simd, Op op, Index width)
    : simd_(simd),
      op_(op),
      width_(width),
      high_(width, identity(op)),
      low_(width, -0.0),
      low_terms_(width),
      spill_of_(width, -1) {}

void ColumnCombiner::add(RowList rows, Lookahead& ahead) {
  if (op_ != Op::sum) {
    (op_ == Op::min ? simd_.min : simd_.max)(rows, high_);
    return;
  }
  for (Index col = 0;
       (col = simd_.add(rows, col, width_, high_.data(), low_.data(), ahead)) < width_; ++col) {
    LongSum& sum = spill(col);
    for (const double* row : rows) {
      sum.add(row[col]);
    }
  }
}

void ColumnCombiner::add(const ColumnCombiner& other) {
  Lookahead none;
  if (op_ != Op::sum) {
    add(std::array{other.high_.data()}, none);
    return;
  }
  for (std::size_t i = 0; i < other.spills_.size(); ++i) {
    spill(other.spilled_cols_[i]).add(other.spills_[i]);
  }
  simd_.low_terms(other.low_, low_terms_.data());
  add(std::array<const double*, 2>{other.high_.data(), low_terms_.data()}, none);
}

void ColumnCombiner::round_into(MatrixView<double> out, Index row) {
  if (op_ == Op::sum && spills_.empty() && out.col_stride() == 1 && width_ > 0) {
    simd_.round(high_, low_.data(), &out(row, 0));
    return;
  }
  for (const Index col : spilled_cols_) {
    high_[col] = spill(col).rounded();
  }
  for (Index col = 0; col < width_; ++col) {
    out(row, col) = PairSum{high_[col], low_[col]}.rounded();
  }
  clear();
}

void ColumnCombiner::move_into(Partials& partials, Index partial, std::mutex& further_rows_guard) {
  double* terms = partials.short_form(partial);
  std::ranges::copy(high_, terms);
  if (op_ == Op::sum) {
    simd_.low_terms(low_, terms + width_);
  }
  if (!spills_.empty()) {
    const std::scoped_lock lock(further_rows_guard);
    for (const Index col : spilled_cols_) {
      partials.set(partial, col, spill(col));
    }
  }
  clear();
}

/// Moves the column's pair into its long accumulator, resets the pair, and returns the accumulator.
LongSum& ColumnCombiner::spill(Index col) {
  if (spill_of_[col] < 0) {
    spill_of_[col] = std::ssize(spills_);
    spills_.emplace_back();
    spilled_cols_.push_back(col);
  }
  LongSum& sum = spills_[spill_of_[col]];
  sum.add(high_[col]);
  sum.add(PairSum{high_[col], low_[col]}.low_term());
  high_[col] = -0.0;
  low_[col] = -0.0;
  return sum;
}

void ColumnCombiner::clear() {
  std::ranges::fill(high_, identity(op_));
  std::ranges::fill(low_, -0.0);
  for (const Index col : spilled_cols_) {
    spill_of_[col] = -1;
  }
  spills_.clear();
  spilled_cols_.clear();
}

}  // namespace kinplace::detail
