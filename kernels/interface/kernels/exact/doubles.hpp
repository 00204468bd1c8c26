// Operations on single doubles, shared by the CPU and the GPU.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define KINPLACE_HOST_DEVICE __host__ __device__
#else
#define KINPLACE_HOST_DEVICE
#endif

// Keeps the next loop rolled: unrolling a long accumulator would exhaust a GPU's registers.
#ifdef __CUDA_ARCH__
#define KINPLACE_ROLLED _Pragma("unroll 1")
#else
#define KINPLACE_ROLLED
#endif

namespace kinplace::detail {

inline constexpr std::uint64_t sign_bit = 0x8000'0000'0000'0000;
inline constexpr std::uint64_t infinity_bits = 0x7ff0'0000'0000'0000;
inline constexpr std::uint64_t nan_bits = 0x7ff8'0000'0000'0000;

KINPLACE_HOST_DEVICE inline std::uint64_t to_bits(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

KINPLACE_HOST_DEVICE inline double from_bits(std::uint64_t bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

KINPLACE_HOST_DEVICE inline bool is_nan(double value) {
  return (to_bits(value) & ~sign_bit) > infinity_bits;
}

/// Replaces any NaN by one fixed NaN, because devices differ in the sign and payload they produce.
KINPLACE_HOST_DEVICE inline double canonical(double value) {
  return is_nan(value) ? from_bits(nan_bits) : value;
}

KINPLACE_HOST_DEVICE inline float canonical(float value) {
  constexpr std::uint32_t float_nan_bits = 0x7fc0'0000;
  float nan = 0;
  memcpy(&nan, &float_nan_bits, sizeof nan);
  return value != value ? nan : value;
}

/// Returns an integer that sorts as `value` does, with -0 below +0. `value` must not be NaN.
KINPLACE_HOST_DEVICE inline std::int64_t order_key(double value) {
  const std::uint64_t bits = to_bits(value);
  return static_cast<std::int64_t>((bits & sign_bit) != 0 ? bits ^ ~sign_bit : bits);
}

KINPLACE_HOST_DEVICE inline double from_order_key(std::int64_t key) {
  const auto bits = static_cast<std::uint64_t>(key);
  return from_bits(key < 0 ? bits ^ ~sign_bit : bits);
}

KINPLACE_HOST_DEVICE inline double lesser(double a, double b) {
  if (is_nan(a) || is_nan(b)) {
    return from_bits(nan_bits);
  }
  return order_key(b) < order_key(a) ? b : a;
}

KINPLACE_HOST_DEVICE inline double greater(double a, double b) {
  if (is_nan(a) || is_nan(b)) {
    return from_bits(nan_bits);
  }
  return order_key(b) > order_key(a) ? b : a;
}

}  // namespace kinplace::detail
