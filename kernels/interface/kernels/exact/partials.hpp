#pragma once

#include <map>
#include <span>
#include <vector>

#include <kinplace/kernels/reduce.hpp>

#include "kernels/exact/long_sum.hpp"

namespace kinplace::detail {

/// The value that changes no other under `op`.
[[nodiscard]] double identity(Op op);

/// Turns the combination of `count` values into the result that Op documents: a mean is combined
/// as a sum, and an empty sum as -0.
[[nodiscard]] double finish(Op op, double combined, Index count);
void finish_row(Op op, MatrixView<double> combined, Index row, Index count);

/// Unrounded results. A partial is a few rows of terms that stand exactly for all the rows that
/// went into it, so partials are merged by reducing their terms like any other rows.
///
/// Every partial has its short form: one row for min and max, two for sums. A sum that needs more
/// than two doubles has further rows. Unused terms hold the identity.
class Partials {
 public:
  Partials() = default;
  Partials(Op op, Index count, Index width);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index short_rows() const { return short_rows_; }

  /// The short forms of all partials, one after another.
  [[nodiscard]] std::span<const double> short_forms() const { return short_forms_; }
  [[nodiscard]] double* short_form(Index partial) {
    return short_forms_.data() + partial * short_rows_ * width_;
  }
  /// By partial, for those that have any.
  [[nodiscard]] const std::map<Index, std::vector<double>>& further_rows() const {
    return further_rows_;
  }
  /// All rows of one partial.
  [[nodiscard]] std::vector<double> terms(Index partial) const;

  /// Writes a column of a sum's partial, once. Unlike short_form(), not for several threads.
  void set(Index partial, Index col, LongSum sum);

 private:
  Index count_ = 0;
  Index width_ = 0;
  Index short_rows_ = 0;
  std::vector<double> short_forms_;
  std::map<Index, std::vector<double>> further_rows_;
};

}  // namespace kinplace::detail
