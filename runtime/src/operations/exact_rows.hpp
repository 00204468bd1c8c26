#pragma once

#include <deque>
#include <vector>

#include "kernels/exact/pair_sum.hpp"
#include "kernels/exact/partials.hpp"

namespace kinplace::detail {

/// A matrix of exact accumulators, which take values or other rows. A sum is a pair of doubles for
/// as long as that is exact, and then switches to a LongSum.
class ExactRows {
 public:
  /// `op` is sum, min or max.
  ExactRows(Op op, Index count, Index width);

  [[nodiscard]] Op op() const { return op_; }
  [[nodiscard]] Index width() const { return width_; }

  void add(Index row, Index col, double value) {
    PairSum& cell = cells_[row * width_ + col];
    if (op_ != Op::sum) {
      cell.high = op_ == Op::min ? lesser(cell.high, value) : greater(cell.high, value);
    } else if (PairSum sum = cell; sum.add(value)) {
      cell = sum;
    } else {
      lengthened(cell).add(value);
    }
  }
  void add_row(Index row, const ExactRows& from, Index from_row);
  void clear(Index row);

  [[nodiscard]] double rounded(Index row, Index col) const {
    const PairSum& cell = cells_[row * width_ + col];
    return is_long(cell) ? long_sums_[number_of(cell)].rounded() : canonical(cell.rounded());
  }

  [[nodiscard]] Partials partials() const;

 private:
  // A cell that has switched holds its LongSum's index in `high`, and NaN in `low`, so add() fails.
  [[nodiscard]] static bool is_long(const PairSum& cell) { return is_nan(cell.low); }
  [[nodiscard]] static Index number_of(const PairSum& cell) {
    return static_cast<Index>(cell.high);
  }
  LongSum& lengthened(PairSum& cell);

  Op op_;
  Index count_;
  Index width_;
  std::vector<PairSum> cells_;
  std::deque<LongSum> long_sums_;
  std::vector<Index> unused_;
};

}  // namespace kinplace::detail
