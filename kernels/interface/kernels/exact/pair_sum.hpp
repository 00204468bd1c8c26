#pragma once

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {

/// A sum held exactly in two doubles for as long as it fits, which for most data is always.
/// It starts at -0, the one double that changes no other when added.
struct PairSum {
  double high = -0.0;
  double low = 0.0;

  /// Returns false, and leaves the pair meaningless, if the sum no longer fits or is not finite.
  KINPLACE_HOST_DEVICE bool add(double value) {
    // Knuth's two-sum: high + value = sum + error, exactly.
    const double sum = high + value;
    const double taken = sum - high;
    const double error = (high - (sum - taken)) + (value - taken);
    // Taking the larger term from a rounded sum is exact (Dekker), so one of the two comparisons
    // sees any rounding. NaN fails both.
    const double rest = low + error;
    const bool exact = rest - low == error && rest - error == low;
    high = sum;
    low = rest;
    return exact;
  }

  /// `low` as a term of a further sum, where a +0 would turn a sum of -0 into +0.
  [[nodiscard]] KINPLACE_HOST_DEVICE double low_term() const { return low == 0 ? -0.0 : low; }

  [[nodiscard]] KINPLACE_HOST_DEVICE double rounded() const { return high + low_term(); }
};

}  // namespace kinplace::detail
