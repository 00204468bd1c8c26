#pragma once

#include "kernels/exact/partials.hpp"

namespace kinplace::detail {

/// The exact sum, minimum or maximum of one column, a value at a time.
class Combination {
 public:
  explicit Combination(Op op) : op_(op), extreme_(identity(op)) {}

  void add(double value) {
    if (op_ == Op::sum) {
      sum_.add(value);
    } else {
      extreme_ = op_ == Op::min ? lesser(extreme_, value) : greater(extreme_, value);
    }
  }

  /// Adds a long accumulator. The operation must be a sum.
  void add(const LongSum& sum) { sum_.add(sum); }

  [[nodiscard]] double rounded() const { return op_ == Op::sum ? sum_.rounded() : extreme_; }

  void store(Partials& partials, Index partial, Index col) const {
    if (op_ == Op::sum) {
      partials.set(partial, col, sum_);
    } else {
      partials.short_form(partial)[col] = extreme_;
    }
  }

 private:
  Op op_;
  double extreme_;
  LongSum sum_;
};

}  // namespace kinplace::detail
