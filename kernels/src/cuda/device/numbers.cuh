// Loads, adds and rounds numbers whose type is known only at run time, and which are held as bits.
#pragma once

#include <cstring>

#include "cuda/device/grid.cuh"

namespace kinplace::detail::cuda {

__device__ __forceinline__ std::uint64_t load_bits(const std::byte* from, Number type) {
  return type == Number::float32 ? *reinterpret_cast<const std::uint32_t*>(from)
                                 : *reinterpret_cast<const std::uint64_t*>(from);
}

/// Returns a float or a double as a double.
__device__ __forceinline__ double widened(std::uint64_t bits, Number type) {
  return type == Number::float32 ? __uint_as_float(static_cast<std::uint32_t>(bits))
                                 : from_bits(bits);
}

/// Stores a double as a float or a double, or stores the integer that has its bits.
__device__ __forceinline__ void store_number(std::byte* to, double value, Number type) {
  if (type == Number::float32) {
    *reinterpret_cast<float*>(to) = canonical(static_cast<float>(value));
  } else {
    *reinterpret_cast<double*>(to) = value;
  }
}

/// Calls add(term) for each of the doubles whose exact sum is the number.
template <class Add>
__device__ __forceinline__ void for_each_term(std::uint64_t bits, Number type, Add add) {
  if (type == Number::int64) {
    add(static_cast<double>(static_cast<std::int64_t>(bits & 0xffff'ffff'0000'0000)));
  }
  add(type == Number::int64 ? static_cast<std::uint32_t>(bits) : widened(bits, type));
}

/// Returns a key that is least for the number that wins, and for NaN.
__device__ __forceinline__ std::int64_t key_of(std::uint64_t bits, Number type, bool is_min) {
  const std::int64_t flip = is_min ? 0 : -1;
  if (type == Number::int64) {
    return static_cast<std::int64_t>(bits) ^ flip;
  }
  const double value = widened(bits, type);
  return is_nan(value) ? INT64_MIN : order_key(value) ^ flip;
}

/// Returns the number that has `key`, in the form that store_number() takes.
__device__ __forceinline__ double number_with(std::int64_t key, Number type, bool is_min) {
  const std::int64_t flip = is_min ? 0 : -1;
  if (type == Number::int64) {
    return from_bits(static_cast<std::uint64_t>(key ^ flip));
  }
  return canonical(from_order_key(least(key, static_cast<std::int64_t>(infinity_bits)) ^ flip));
}

/// Rounds a sum to the form that store_number() takes. Returns false if the bound leaves the result
/// uncertain, or if an integer does not fit.
__device__ __forceinline__ bool round_sum(const SumTally& sum, Number type, double& result) {
  if (type == Number::float64) {
    return sum.round(result);
  }
  if (type == Number::float32) {
    float narrow = 0;
    const bool is_certain = sum.round(narrow);
    result = narrow;
    return is_certain;
  }
  double high = sum.high();
  const double low = SumTally::two_sum(high, sum.low());
  const bool is_top = high == 0x1p63;
  const std::int64_t rest = static_cast<std::int64_t>(low) + (is_top ? 1 : 0);
  const std::int64_t most = is_top ? INT64_MAX : static_cast<std::int64_t>(high);
  result = from_bits(static_cast<std::uint64_t>(most) + static_cast<std::uint64_t>(rest));
  return sum.is_exact() && (std::fabs(high) < 0x1p63 || high == (low < 0 ? 0x1p63 : -0x1p63));
}

/// Does the same for a long sum, which it uses up. Only an integer can fail.
__device__ __forceinline__ bool round_sum(LongSum& sum, Number type, double& result) {
  // The nearest double, and the nearest to what is left, determine a float or an integer.
  SumTally leading;
  KINPLACE_ROLLED
  for (int turn = 0; turn < 2; ++turn) {
    result = sum.rounded();
    if (type == Number::float64 || !sum.is_finite()) {
      return true;
    }
    leading.add({turn > 0 && result == 0 ? -0.0 : result, 0, 0});
    sum.add(-result);
  }
  return round_sum(leading, type, result);
}

}  // namespace kinplace::detail::cuda
