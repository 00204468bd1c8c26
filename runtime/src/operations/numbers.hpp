// Converts between the three types of number that fields hold, and the forms in which ranks combine
// them: exact sums of doubles, and integer keys for extremes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/runtime/field.hpp>

#include "kernels/exact/pair_sum.hpp"
#include "kernels/exact/partials.hpp"

namespace kinplace::detail {

/// The name of a NumberType in the message for ranks that disagree on it.
inline constexpr const char* number_type_subject =
    "the type of number, which is 0 for float, 1 for double and 2 for integer";

/// Adds `term` to `sum`, and returns the rounding error exactly (Knuth's two-sum).
inline double add_and_get_error(double& sum, double term) {
  const double before = sum;
  sum += term;
  const double taken = sum - before;
  return (before - (sum - taken)) + (term - taken);
}

/// Returns two doubles whose exact sum is `value`.
[[nodiscard]] inline std::array<double, 2> halves_of(std::int64_t value) {
  const std::int64_t low = value & 0xffff'ffff;
  return {static_cast<double>(value - low), static_cast<double>(low)};
}

/// Returns the exact value of a pair, rounded once to T. Throws OverflowError for an integer.
template <class T>
[[nodiscard]] T rounded_to(const PairSum& pair) {
  double sum = pair.high;
  [[maybe_unused]] const double error = add_and_get_error(sum, pair.low_term());
  if constexpr (std::is_integral_v<T>) {
    const Int128 exact = std::abs(sum) <= 0x1p63 ? static_cast<Int128>(sum) + static_cast<T>(error)
                                                 : Int128{1} << 64;
    if (exact != static_cast<T>(exact)) {
      throw OverflowError("an exact sum does not fit in a 64-bit integer");
    }
    return static_cast<T>(exact);
  } else {
    // Rounding to the odd neighbour first keeps the second rounding, to float, from seeing a tie.
    if (std::is_same_v<T, float> && error != 0 && (to_bits(sum) & 1) == 0) {
      sum = std::nextafter(sum, error * std::numeric_limits<double>::infinity());
    }
    return static_cast<T>(sum);
  }
}

template <class T, int Unit, int Digits>
[[nodiscard]] T rounded_to(FixedPointSum<Unit, Digits> sum) {
  if constexpr (std::is_integral_v<T>) {
    const double high = sum.rounded();
    sum.add(-high);
    return rounded_to<T>(PairSum{high, sum.rounded()});
  } else {
    return std::is_same_v<T, float> ? sum.rounded_to_float() : static_cast<T>(sum.rounded());
  }
}

/// Does what finish() does, for any type: it divides a mean, and makes an empty sum +0.
template <class T>
[[nodiscard]] T finished(Op op, T combined, Index count) {
  if constexpr (std::is_integral_v<T>) {
    return combined;
  } else {
    return static_cast<T>(finish(op, combined, count));
  }
}

/// The key of no value at all, which every other key beats or ties.
inline constexpr std::int64_t worst_key = std::numeric_limits<std::int64_t>::max();

/// Returns a key that is least for the value that wins `op`, which is min or max. NaN wins both.
template <class T>
[[nodiscard]] std::int64_t extreme_key(Op op, T value) {
  const std::int64_t flip = op == Op::min ? 0 : -1;
  if constexpr (std::is_integral_v<T>) {
    return value ^ flip;
  } else {
    return is_nan(value) ? ~worst_key : order_key(value) ^ flip;
  }
}

/// Returns the value that has `key`, or the identity of `op` for `worst_key`.
template <class T>
[[nodiscard]] T extreme_value(Op op, std::int64_t key) {
  const std::int64_t flip = op == Op::min ? 0 : -1;
  if constexpr (std::is_integral_v<T>) {
    return key ^ flip;
  } else {
    return canonical(
        static_cast<T>(from_order_key(std::min(key, std::int64_t{infinity_bits}) ^ flip)));
  }
}

}  // namespace kinplace::detail
