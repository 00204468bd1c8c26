// Exact reductions over ranges of rows. Values are first written as 64-bit integers. For a sum
// these are the 32-bit digits of a fixed-point number that is just wide enough for the data, so
// sums of fewer than 2^31 rows are exact, and a range is the difference of two prefix sums. For a
// minimum or maximum they are sort keys in a segment tree, and a range costs O(log rows).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <kinplace/kernels/reduce.hpp>

#include "kernels/range_jobs.hpp"

namespace kinplace::detail {

/// A way to write values of type T, which is float, double or std::int64_t, as integers.
template <class T>
class IntegerCode {
 public:
  /// Makes the shortest code for `values`. `op` is sum, min or max.
  IntegerCode(Op op, MatrixView<const T> values);

  /// Returns the numbers that define the code. Their maximum over several codes gives a common one.
  [[nodiscard]] std::span<std::int64_t> bounds() { return bounds_; }
  [[nodiscard]] Index words_per_value() const;
  [[nodiscard]] WordCode layout() const {
    return {op_ == Op::sum, op_ == Op::min, bounds_[2] != 0, low(), static_cast<int>(digits())};
  }
  /// Returns how many of `cols` columns to work on at once, so that `rows` rows of them stay small.
  [[nodiscard]] Index batch(Index rows, Index cols) const;

  /// Writes one row of `values` to `words`, which must hold zeros.
  void encode(MatrixView<const T> values, Index row, std::int64_t* words) const;
  /// Rounds combined words into one row of `out`. Throws OverflowError for a sum of integers.
  void decode(const std::int64_t* words, MatrixView<T> out, Index row) const;

 private:
  [[nodiscard]] int low() const { return static_cast<int>(-bounds_[0]); }
  [[nodiscard]] Index digits() const;
  void encode_term(T value, std::int64_t* words) const;
  [[nodiscard]] T rounded_sum(const std::int64_t* words) const;

  Op op_;
  /// The negated exponent of the lowest bit in use, the exponent above the highest, and whether
  /// some value is -0 or not finite. Three words after the digits then count such values.
  std::array<std::int64_t, 3> bounds_{-2048, -2048, 0};
};

/// Combines any ranges of a table of integers, by their sum or else by their minimum.
class RangeTable {
 public:
  RangeTable() = default;
  /// Calls fill(row, words) for each row, with `width` zeros to overwrite.
  RangeTable(Op op, Index rows, Index width,
             const std::function<void(Index row, std::int64_t* words)>& fill);

  /// Sets `words` to the combination of the rows of `ranges`.
  void combine(std::span<const RowRange> ranges, std::int64_t* words) const;
  /// Combines the rows of `ranges` with what `words` holds.
  void add(std::span<const RowRange> ranges, std::int64_t* words) const;

 private:
  void take_least(Index row, std::int64_t* words) const;

  bool is_sum_ = true;
  Index rows_ = 0;
  Index width_ = 0;
  /// Prefix sums wrap around, which leaves their differences right.
  std::vector<std::int64_t> cells_;
};

}  // namespace kinplace::detail
