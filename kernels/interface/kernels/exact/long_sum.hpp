// Kulisch's long accumulator: a fixed-point integer wide enough to hold any sum of doubles exactly.
// Adding a term shifts its mantissa into three words, in constant time. Rounding to a double or
// float happens once, at the end, so the order of the terms does not matter.
#pragma once

#include <cstdint>

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// An exact sum, as an integer in units of 2^Unit. Each 64-bit word holds a 32-bit digit, so
/// carries can be deferred. After carry(), sums can be merged by adding their words as integers.
template <int Unit, int Digits>
class FixedPointSum {
 public:
  static constexpr int digit_count = Digits;
  static constexpr int word_count = digit_count + 4;

  KINPLACE_HOST_DEVICE void add(double value) {
    const std::uint64_t bits = to_bits(value);
    const std::uint64_t magnitude = bits & ~sign_bit;
    if (magnitude >= infinity_bits) {
      const int infinities = bits == magnitude ? plus_infinities : minus_infinities;
      ++words_[magnitude > infinity_bits ? nans : infinities];
    } else if (bits != sign_bit) {
      const Parts parts(value);
      add_scaled(parts.mantissa, parts.exponent, bits != magnitude);
    }
  }

  /// Adds a * b without rounding it. Only a LongDot has the range for this.
  KINPLACE_HOST_DEVICE void add_product(double a, double b) {
    static_assert(Unit <= 2 * -1074);
    if (is_special(a) || is_special(b)) {
      add(a * b);  // a product with zero, infinity or NaN is exact
      return;
    }
    const Parts first(a);
    const Parts second(b);
    const Uint128 product = Uint128{first.mantissa} * second.mantissa;
    const int exponent = first.exponent + second.exponent;
    const bool negative = ((to_bits(a) ^ to_bits(b)) & sign_bit) != 0;
    add_scaled(static_cast<std::uint64_t>(product), exponent, negative);
    add_scaled(static_cast<std::uint64_t>(product >> 64), exponent + 64, negative);
  }

  /// Adds or subtracts magnitude * 2^exponent, where exponent is at least Unit. Zero counts as +0.
  KINPLACE_HOST_DEVICE void add_scaled(std::uint64_t magnitude, int exponent, bool negative) {
    const auto position = static_cast<unsigned>(exponent - Unit);
    const unsigned shift = position % 32;
    const std::uint64_t upper = magnitude >> (32 - shift);
    const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(negative);
    std::int64_t* digits = words_ + position / 32;
    digits[0] += sign * static_cast<std::int64_t>((magnitude << shift) & digit_mask);
    digits[1] += sign * static_cast<std::int64_t>(upper & digit_mask);
    digits[2] += sign * static_cast<std::int64_t>(upper >> 32);
    if (++words_[terms] % carry_interval == 0) {
      carry();
    }
  }

  KINPLACE_HOST_DEVICE void add(const FixedPointSum& other) {
    for (int i = 0; i < word_count; ++i) {
      words_[i] += other.words_[i];
    }
    carry();
  }

  /// Propagates carries, so that every digit is in [0, 2^32) except the top one, which is signed.
  KINPLACE_HOST_DEVICE void carry() {
    KINPLACE_ROLLED
    for (int i = 0; i + 1 < digit_count; ++i) {
      words_[i + 1] += words_[i] >> 32;
      words_[i] &= static_cast<std::int64_t>(digit_mask);
    }
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE bool is_finite() const {
    return words_[nans] == 0 && words_[plus_infinities] == 0 && words_[minus_infinities] == 0;
  }

  /// Returns the nearest double, with ties to even, or -0 if nothing but -0 was added.
  [[nodiscard]] KINPLACE_HOST_DEVICE double rounded() const { return from_bits(encode<53, 11>()); }

  [[nodiscard]] KINPLACE_HOST_DEVICE float rounded_to_float() const {
    const auto bits = static_cast<std::uint32_t>(encode<24, 8>());
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }

  /// Returns all `word_count` words. Call carry() before adding them to those of another sum.
  [[nodiscard]] KINPLACE_HOST_DEVICE std::int64_t* words() { return words_; }

 private:
  static constexpr std::uint64_t digit_mask = 0xffff'ffff;
  static constexpr std::int64_t carry_interval = 1 << 29;  // two uncarried sums fit in one word
  static constexpr int terms = digit_count;                // counts finite terms other than -0
  static constexpr int nans = digit_count + 1;
  static constexpr int plus_infinities = digit_count + 2;
  static constexpr int minus_infinities = digit_count + 3;

  /// A finite double's magnitude is mantissa * 2^exponent.
  struct Parts {
    KINPLACE_HOST_DEVICE explicit Parts(double value) {
      const std::uint64_t magnitude = to_bits(value) & ~sign_bit;
      const int biased = static_cast<int>(magnitude >> 52);
      const int position = biased == 0 ? 0 : biased - 1;
      mantissa = magnitude - (static_cast<std::uint64_t>(position) << 52);
      exponent = position - 1074;
    }

    std::uint64_t mantissa;
    int exponent;
  };

  /// Returns whether `value` is zero, infinite or NaN.
  KINPLACE_HOST_DEVICE static bool is_special(double value) {
    return (to_bits(value) & ~sign_bit) - 1 >= infinity_bits - 1;
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t digit(int i) const {
    return static_cast<std::uint64_t>(words_[i]);
  }

  /// Returns the bits of the sum rounded to the IEEE format with that precision and exponent width.
  template <int Precision, int ExponentBits>
  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t encode() const {
    constexpr std::uint64_t lowest_exponent_bit = std::uint64_t{1} << (Precision - 1);
    constexpr std::uint64_t sign = lowest_exponent_bit << ExponentBits;
    constexpr std::uint64_t infinity = sign - lowest_exponent_bit;
    if (words_[nans] != 0 || (words_[plus_infinities] != 0 && words_[minus_infinities] != 0)) {
      return infinity | lowest_exponent_bit >> 1;
    }
    if (!is_finite()) {
      return infinity | (words_[minus_infinities] != 0 ? sign : 0);
    }
    if (words_[terms] == 0) {
      return sign;
    }
    FixedPointSum magnitude = *this;
    magnitude.carry();
    const bool negative = magnitude.words_[digit_count - 1] < 0;
    if (negative) {
      KINPLACE_ROLLED
      for (int i = 0; i < digit_count; ++i) {
        magnitude.words_[i] = -magnitude.words_[i];
      }
      magnitude.carry();
    }
    constexpr int limit = 1 << (ExponentBits - 1);  // 2^limit is the first power to overflow
    const int length = magnitude.bit_length();
    const std::uint64_t bits = length + Unit > limit
                                   ? infinity
                                   : magnitude.nearest(length, Precision, 3 - limit - Precision);
    return bits | (negative ? sign : 0);
  }

  // The functions below require a sum that has been carried and is not negative.

  [[nodiscard]] KINPLACE_HOST_DEVICE int bit_length() const {
    int top = digit_count - 1;
    KINPLACE_ROLLED
    while (top > 0 && words_[top] == 0) {
      --top;
    }
    int length = 32 * top;
    for (std::uint64_t rest = digit(top); rest != 0; rest >>= 1) {
      ++length;
    }
    return length;
  }

  /// Rounds a sum of `length` bits to a format whose least subnormal is 2^least; returns the bits.
  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t nearest(int length, int precision,
                                                           int least) const {
    const int last = length - precision > least - Unit ? length - precision : least - Unit;
    if (last == 0) {
      return digit(1) << 32 | digit(0);  // a double this small is encoded as its count of units
    }
    const int half = last - 1;  // the highest bit that rounding drops
    const int first = half / 32;
    const int shift = half % 32;
    const std::uint64_t upper = digit(first + 2) << 32 | digit(first + 1);
    const std::uint64_t kept = upper << (32 - shift) | digit(first) >> shift;
    bool beyond_half = (digit(first) & ((std::uint64_t{1} << shift) - 1)) != 0;
    for (int i = 0; i < first && !beyond_half; ++i) {
      beyond_half = words_[i] != 0;
    }
    const bool up = (kept & 1) != 0 && (beyond_half || (kept & 2) != 0);
    // The mantissa's leading bit adds one to the exponent, and rounding up may carry into it.
    return (static_cast<std::uint64_t>(last + Unit - least) << (precision - 1)) + (kept >> 1) +
           (up ? 1 : 0);
  }

  std::int64_t words_[word_count] = {};
};

/// The accumulator for doubles. It spans their 2,098 bits of range, with room for 2^63 terms.
using LongSum = FixedPointSum<-1074, 68>;

/// The accumulator for exact products of two doubles.
using LongDot = FixedPointSum<2 * -1074, 134>;

}  // namespace kinplace::detail
