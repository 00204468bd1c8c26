#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "distribution/staging.hpp"
#include "operations/numbers.hpp"

namespace kinplace::detail {

/// Throws ShapeError unless `op` is sum, min or max.
void require_combining(Op op);
/// Throws ShapeError unless `out` has the type and the columns of `in`, and does not overlap it.
void require_matching(const ConstNumberField& in, const NumberField& out);

/// Throws OverflowError unless an integer sum `fits`.
inline void require_fit(bool fits) {
  if (!fits) {
    throw OverflowError("an exact sum does not fit in a 64-bit integer");
  }
}

/// Returns the operation over two values, without a branch. An integer sum must fit.
template <Op Operation, class T>
[[nodiscard]] T combine_pair(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return Operation == Op::sum ? a + b : Operation == Op::min ? std::min(a, b) : std::max(a, b);
  } else if constexpr (Operation == Op::sum) {
    const T sum = a + b;
    return std::isnan(sum) ? std::numeric_limits<T>::quiet_NaN() : sum;
  } else {
    // The two orders differ only for zeros of both signs, of which the lesser has its sign bit set.
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    const auto pick = [](T x, T y) {
      return std::bit_cast<Bits>((Operation == Op::min ? x < y : x > y) ? x : y);
    };
    const Bits bits = Operation == Op::min ? pick(a, b) | pick(b, a) : pick(a, b) & pick(b, a);
    return std::isunordered(a, b) ? std::numeric_limits<T>::quiet_NaN() : std::bit_cast<T>(bits);
  }
}

/// Returns the same as combine_pair(), and is faster in a loop that cannot be vectorised.
template <Op Operation, class T>
[[nodiscard]] T combine_lone_pair(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    const T plain = Operation == Op::sum   ? a + b
                    : Operation == Op::min ? std::min(a, b)
                                           : std::max(a, b);
    if (Operation == Op::sum ? !std::isnan(plain) : std::islessgreater(a * b, T{0})) [[likely]] {
      return plain;  // no NaN, and no zero whose sign could matter
    }
  }
  return combine_pair<Operation>(a, b);
}

/// Returns `op` over a few values, of which for_each(take) must call take(value) for each. It is
/// called again if a sum needs more than two doubles. Throws OverflowError.
template <class T, class ForEach>
[[nodiscard]] T combine_values(Op op, const ForEach& for_each) {
  if (op != Op::sum) {
    std::int64_t key = worst_key;
    for_each([&](T value) { key = std::min(key, extreme_key(op, value)); });
    return extreme_value<T>(op, key);
  }
  if constexpr (std::is_integral_v<T>) {
    Int128 sum = 0;
    for_each([&](T value) { sum += value; });
    require_fit(sum == static_cast<T>(sum));
    return static_cast<T>(sum);
  } else {
    PairSum pair;
    bool is_exact = true;
    for_each([&](T value) { is_exact &= pair.add(value); });
    if (is_exact) {
      return rounded_to<T>(pair);
    }
    LongSum sum;
    for_each([&](T value) { sum.add(value); });
    return rounded_to<T>(sum);
  }
}

}  // namespace kinplace::detail
