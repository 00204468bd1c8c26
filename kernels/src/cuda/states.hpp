// The accumulators that a GPU thread keeps in registers. Each takes terms and other accumulators in
// any order. round() gives the result or returns false; exact() converts it for the host.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "cuda/views.hpp"
#include "exact/accumulators.hpp"

namespace kinplace::detail::cuda {

template <class T>
struct Term {
  T x;
  T y;
  Index index;
};

/// A sum of floats or doubles, or of their products, as two doubles and an error bound. The bound
/// nearly always determines the rounded result; otherwise a long accumulator must redo the sum.
template <class T, bool Products>
class BoundedSum {
 public:
  using Value = T;
  using Exact = ExactSum<T, Products>;
  static constexpr bool has_products = Products;
  static constexpr bool has_index = false;
  static constexpr bool is_bounded = true;

  KINPLACE_HOST_DEVICE void add(const Term<T>& term) {
    if constexpr (!Products) {
      add_high(term.x);
    } else {
      const double product = static_cast<double>(term.x) * term.y;
      add_high(product);
      if constexpr (std::is_same_v<T, double>) {
        add_low(std::fma(term.x, term.y, -product));
        // The error of so small a product may have been rounded too.
        if (std::fabs(product) < 0x1p-968 && term.x != 0 && term.y != 0) {
          lost_ += 0x1p-1074;
        }
      }
    }
  }

  KINPLACE_HOST_DEVICE void merge(const BoundedSum& other) {
    add_high(other.high_);
    add_low(other.low_);
    lost_ += other.lost_;
  }

  template <class Result>
  KINPLACE_HOST_DEVICE bool round(Result& result) const {
    if (is_exact()) {
      result = nearest<Result>(high_, low());
      return true;
    }
    // The margin also covers the roundings of lost_ and of the next two lines.
    const double margin = 4 * lost_ + std::fabs(low_) * 0x1p-51;
    const auto below = nearest<Result>(high_, low_ - margin);
    const auto above = nearest<Result>(high_, low_ + margin);
    result = below;
    return below == above && to_bits(below) == to_bits(above);
  }

  /// Returns whether high() + low() is the exact sum. Overflow, infinity and NaN make lost_ NaN.
  [[nodiscard]] KINPLACE_HOST_DEVICE bool is_exact() const { return lost_ == 0; }
  [[nodiscard]] KINPLACE_HOST_DEVICE double lost() const { return lost_; }
  [[nodiscard]] KINPLACE_HOST_DEVICE double high() const { return high_; }
  /// Returns the low part, but -0 for a zero, because adding +0 would turn a sum of -0 into +0.
  [[nodiscard]] KINPLACE_HOST_DEVICE double low() const { return low_ == 0 ? -0.0 : low_; }

  [[nodiscard]] Exact exact() const {
    Exact sum;
    sum.digits().add(high());
    sum.digits().add(low());
    return sum;
  }

  /// Knuth's two-sum: adds `value` to `sum`, and returns the rounding error.
  KINPLACE_HOST_DEVICE static double two_sum(double& sum, double value) {
    const double before = sum;
    sum += value;
    const double taken = sum - before;
    return (before - (sum - taken)) + (value - taken);
  }

 private:
  /// Returns a + b rounded once. For a float it rounds to odd first, which avoids double rounding.
  template <class Result>
  KINPLACE_HOST_DEVICE static Result nearest(double a, double b) {
    if constexpr (std::is_same_v<Result, double>) {
      return a + b;
    } else {
      const double error = two_sum(a, b);
      std::uint64_t bits = to_bits(a);
      if ((error < 0 || error > 0) && bits % 2 == 0) {
        bits = (error < 0) == (a < 0) ? bits + 1 : bits - 1;
      }
      return static_cast<float>(from_bits(bits));
    }
  }

  KINPLACE_HOST_DEVICE void add_high(double value) { add_low(two_sum(high_, value)); }
  KINPLACE_HOST_DEVICE void add_low(double value) { lost_ += std::fabs(two_sum(low_, value)); }

  double high_ = -0.0;
  double low_ = 0.0;
  double lost_ = 0.0;
};

/// An exact sum or dot of integers. round() returns false if it does not fit in 64 bits.
template <bool Products>
class IntegerSum {
 public:
  using Value = std::int64_t;
  using Exact = ExactSum<Value, Products>;
  static constexpr bool has_products = Products;
  static constexpr bool has_index = false;
  static constexpr bool is_bounded = false;

  KINPLACE_HOST_DEVICE void add(const Term<Value>& term) {
    sum_.add_product(term.x, Products ? term.y : 1);
  }

  KINPLACE_HOST_DEVICE void merge(const IntegerSum& other) { sum_.merge(other.sum_); }

  KINPLACE_HOST_DEVICE bool round(Value& result) const {
    result = sum_.value();
    return sum_.fits();
  }

  [[nodiscard]] Exact exact() const { return sum_; }

 private:
  Exact sum_;
};

/// The least or greatest value, with its index.
template <class T>
class Best {
 public:
  using Value = T;
  using Exact = Extreme<T>;
  static constexpr bool has_products = false;
  static constexpr bool has_index = true;
  static constexpr bool is_bounded = false;

  KINPLACE_HOST_DEVICE explicit Best(bool is_min = true) : extreme_(is_min) {}

  KINPLACE_HOST_DEVICE void add(const Term<T>& term) { extreme_.add(term.x, term.index); }
  KINPLACE_HOST_DEVICE void merge(const Best& other) { extreme_.merge(other.extreme_); }

  KINPLACE_HOST_DEVICE bool round(T& result) const {
    result = extreme_.value();
    return true;
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE Index index() const { return extreme_.index(); }
  [[nodiscard]] Exact exact() const { return extreme_; }

 private:
  Exact extreme_;
};

/// Whether reduce_segments uses this accumulator, so that it must support products and partials.
template <class State>
inline constexpr bool serves_families =
    std::is_same_v<typename State::Value, double> && !State::has_products;

}  // namespace kinplace::detail::cuda
