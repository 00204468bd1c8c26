#pragma once

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {

/// A sum held exactly in two doubles while it spans at most about 106 bits, as most sums do. It
/// starts at -0, because that is the only double whose addition changes no other.
struct PairSum {
  double high = -0.0;
  double low = 0.0;

  /// Adds `value`. Returns false, leaving the pair invalid, if the sum is inexact or not finite.
  KINPLACE_HOST_DEVICE bool add(double value) {
    // Knuth's two-sum: high + value = sum + error, exactly.
    const double sum = high + value;
    const double taken = sum - high;
    const double error = (high - (sum - taken)) + (value - taken);
    // Subtracting the larger term from a rounded sum is exact (Dekker), so one of the two
    // comparisons detects any rounding. NaN fails both.
    const double rest = low + error;
    const bool exact = rest - low == error && rest - error == low;
    high = sum;
    low = rest;
    return exact;
  }

  /// Returns `low`, but -0 for a zero, because adding +0 would turn a sum of -0 into +0.
  [[nodiscard]] KINPLACE_HOST_DEVICE double low_term() const { return low == 0 ? -0.0 : low; }

  [[nodiscard]] KINPLACE_HOST_DEVICE double rounded() const { return high + low_term(); }
};

}  // namespace kinplace::detail
