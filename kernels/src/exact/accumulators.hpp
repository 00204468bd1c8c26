// Exact accumulators for each FoldOp and element type, shared by the CPU and the GPU. They take
// their terms in any order, and can be merged with each other.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/exact/long_sum.hpp"

namespace kinplace::detail {

/// The exact sum of floats or doubles. With `Products` it can also add their exact products.
template <class T, bool Products = false>
class ExactSum {
 public:
  /// Only products of doubles need the longer accumulator; a product of floats is an exact double.
  using Digits = std::conditional_t<Products && std::is_same_v<T, double>, LongDot, LongSum>;

  KINPLACE_HOST_DEVICE void add(T value) { digits_.add(value); }

  KINPLACE_HOST_DEVICE void add_product(T a, T b) {
    if constexpr (std::is_same_v<T, float>) {
      digits_.add(static_cast<double>(a) * b);
    } else {
      digits_.add_product(a, b);
    }
  }

  KINPLACE_HOST_DEVICE void merge(const ExactSum& other) { digits_.add(other.digits_); }

  [[nodiscard]] KINPLACE_HOST_DEVICE bool fits() const { return true; }

  [[nodiscard]] KINPLACE_HOST_DEVICE T value() const {
    if constexpr (std::is_same_v<T, float>) {
      return digits_.rounded_to_float();
    } else {
      return digits_.rounded();
    }
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE Digits& digits() { return digits_; }

 private:
  Digits digits_;
};

/// A sum of integers or their products, in 192 bits.
template <bool Products>
class ExactSum<std::int64_t, Products> {
 public:
  KINPLACE_HOST_DEVICE void add(Int128 term) {
    add_words(static_cast<Uint128>(term), term < 0 ? -1 : 0);
  }

  KINPLACE_HOST_DEVICE void add_product(std::int64_t a, std::int64_t b) { add(Int128{a} * b); }

  KINPLACE_HOST_DEVICE void merge(const ExactSum& other) { add_words(other.low_, other.high_); }

  [[nodiscard]] LongDot widened() const {
    LongDot sum;
    sum.add_scaled(static_cast<std::uint64_t>(low_), 0, false);
    sum.add_scaled(static_cast<std::uint64_t>(low_ >> 64), 64, false);
    sum.add_scaled(static_cast<std::uint64_t>(high_ < 0 ? -high_ : high_), 128, high_ < 0);
    return sum;
  }

  /// Returns whether the sum fits in 64 bits, so that value() is correct.
  [[nodiscard]] KINPLACE_HOST_DEVICE bool fits() const {
    return low_ == static_cast<Uint128>(Int128{value()}) && high_ == (value() < 0 ? -1 : 0);
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE std::int64_t value() const {
    return static_cast<std::int64_t>(low_);
  }

 private:
  KINPLACE_HOST_DEVICE void add_words(Uint128 low, std::int64_t high) {
    low_ += low;
    high_ += high + (low_ < low ? 1 : 0);
  }

  Uint128 low_ = 0;
  std::int64_t high_ = 0;
};

/// The least or greatest value, and the lowest index that has it. NaN beats every number.
template <class T>
class Extreme {
 public:
  KINPLACE_HOST_DEVICE explicit Extreme(bool is_min) : flip_(is_min ? 0 : -1) {}

  KINPLACE_HOST_DEVICE void add(T value, std::int64_t index) {
    if constexpr (std::is_integral_v<T>) {
      take(value ^ flip_, index);
    } else {
      take(is_nan(value) ? INT64_MIN : order_key(value) ^ flip_, index);
    }
  }

  KINPLACE_HOST_DEVICE void merge(const Extreme& other) { take(other.rank_, other.index_); }

  /// Returns the index of the extreme, or -1 if there are no values.
  [[nodiscard]] KINPLACE_HOST_DEVICE std::int64_t index() const { return index_; }

  /// Returns the extreme. Without values it is the identity: an infinity, or the integer's limit.
  [[nodiscard]] KINPLACE_HOST_DEVICE T value() const {
    if constexpr (std::is_integral_v<T>) {
      return rank_ ^ flip_;
    } else {
      const auto rank = index_ < 0 ? static_cast<std::int64_t>(infinity_bits) : rank_;
      return canonical(static_cast<T>(from_order_key(rank ^ flip_)));
    }
  }

 private:
  KINPLACE_HOST_DEVICE void take(std::int64_t rank, std::int64_t index) {
    if (rank < rank_ ||
        (rank == rank_ && static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(index_))) {
      rank_ = rank;
      index_ = index;
    }
  }

  std::int64_t flip_;
  std::int64_t rank_ = INT64_MAX;  ///< The best value's sort key; lower is better.
  std::int64_t index_ = -1;
};

}  // namespace kinplace::detail
