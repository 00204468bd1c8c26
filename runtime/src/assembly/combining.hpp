#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "distribution/card_rows.hpp"
#include "operations/numbers.hpp"

namespace kinplace::detail {

/// Throws ShapeError unless `op` is sum, min or max.
void require_combining(Op op);
/// Throws ShapeError unless `out` has the type and the columns of `in`, and does not overlap it.
void require_matching(const ConstNumberField& in, const NumberField& out);

/// Returns the GPU on which both fields lie, or null. An empty field lies wherever the other does.
[[nodiscard]] ResidentKernels* card_of_both(const Device& device, const AnyConstField& in,
                                            const AnyField& out);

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

/// Returns the exact sum of `first` and of value(item) for each of `items`, of any magnitudes.
template <class T, class Value>
[[nodiscard, gnu::noinline]] T long_sum_of(T first, std::span<const std::int32_t> items,
                                           Value value) {
  LongSum sum;
  sum.add(first);
  for (const std::int32_t item : items) {
    sum.add(value(item));
  }
  return rounded_to<T>(sum);
}

/// Returns `op` over `first` and value(item) for each of `items`. Throws OverflowError.
template <class T, class Value>
[[nodiscard, gnu::always_inline]] inline T combine_values(Op op, T first,
                                                          std::span<const std::int32_t> items,
                                                          const Value& value) {
  if (op != Op::sum) {
    std::int64_t key = extreme_key(op, first);
    for (const std::int32_t item : items) {
      key = std::min(key, extreme_key(op, value(item)));
    }
    return extreme_value<T>(op, key);
  }
  if constexpr (std::is_integral_v<T>) {
    Int128 sum = first;
    for (const std::int32_t item : items) {
      sum += value(item);
    }
    require_fit(sum == static_cast<T>(sum));
    return static_cast<T>(sum);
  } else {
    if (items.size() <= 1) {
      return combine_lone_pair<Op::sum>(first, items.empty() ? -T{0} : value(items[0]));
    }
    PairSum pair{.high = first};
    for (const std::int32_t item : items) {
      if (!pair.add(value(item))) [[unlikely]] {
        return long_sum_of(first, items, value);
      }
    }
    return rounded_to<T>(pair);
  }
}

}  // namespace kinplace::detail
