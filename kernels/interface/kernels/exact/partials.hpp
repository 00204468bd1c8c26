#pragma once

#include <map>
#include <span>
#include <vector>

#include <kinplace/kernels/reduce.hpp>

#include "kernels/exact/long_sum.hpp"

namespace kinplace::detail {

/// Returns the identity element of `op`, which for a sum is -0.
[[nodiscard]] double identity(Op op);

/// Returns the final result from the combination of `count` values: it divides a sum to give a
/// mean, and turns an empty sum from -0 into +0.
[[nodiscard]] double finish(Op op, double combined, Index count);
void finish_row(Op op, MatrixView<double> combined, Index row, Index count);

/// Unrounded partial results. Each is a few rows of terms whose exact combination equals that of
/// its input rows, so partials can be merged by reducing their terms like any other rows.
///
/// Every partial has a short form: one row for min and max, two for a sum. A sum that needs more
/// than two doubles has further rows. Unused terms hold the identity.
class Partials {
 public:
  Partials() = default;
  Partials(Op op, Index count, Index width);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index short_rows() const { return short_rows_; }

  /// Returns the short forms of all partials, one after another.
  [[nodiscard]] std::span<const double> short_forms() const { return short_forms_; }
  [[nodiscard]] double* short_form(Index partial) {
    return short_forms_.data() + partial * short_rows_ * width_;
  }
  /// Returns the rows beyond the short form, keyed by partial, for the partials that need them.
  [[nodiscard]] const std::map<Index, std::vector<double>>& further_rows() const {
    return further_rows_;
  }
  /// Returns all rows of one partial: its short form, then any further rows.
  [[nodiscard]] std::vector<double> terms(Index partial) const;

  /// Stores `sum` in a column that is not yet set. Unlike short_form(), this is not thread-safe.
  void set(Index partial, Index col, LongSum sum);
  /// Appends rows of terms to those beyond a partial's short form.
  void add_further_row(Index partial, std::span<const double> row) {
    std::vector<double>& further = further_rows_[partial];
    further.insert(further.end(), row.begin(), row.end());
  }

 private:
  Index count_ = 0;
  Index width_ = 0;
  Index short_rows_ = 0;
  std::vector<double> short_forms_;
  std::map<Index, std::vector<double>> further_rows_;
};

}  // namespace kinplace::detail
