#pragma once

#include <cstdint>

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// An exact sum, as a fixed-point integer in units of 2^Unit (Kulisch's long accumulator). Each
/// 64-bit word holds a 32-bit digit, so additions need no carries until much later. Carried sums
/// combine by adding their words, which is what lets MPI_SUM reduce them.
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

  /// Adds a * b unrounded. Only for LongDot.
  KINPLACE_HOST_DEVICE void add_product(double a, double b) {
    static_assert(Unit <= 2 * -1074);
    if (is_special(a) || is_special(b)) {
      add(a * b);  // which is then exact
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

  /// Brings every digit into [0, 2^32) but the top one, which keeps the sign.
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

  /// The nearest double, ties to even; -0 if nothing but -0 was added.
  [[nodiscard]] KINPLACE_HOST_DEVICE double rounded() const { return from_bits(encode<53, 11>()); }

  /// The same for floats.
  [[nodiscard]] KINPLACE_HOST_DEVICE float rounded_to_float() const {
    const auto bits = static_cast<std::uint32_t>(encode<24, 8>());
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }

  /// All `word_count` words, to be added to those of other sums after carry().
  [[nodiscard]] KINPLACE_HOST_DEVICE std::int64_t* words() { return words_; }

 private:
  static constexpr std::uint64_t digit_mask = 0xffff'ffff;
  static constexpr std::int64_t carry_interval = 1 << 29;  // two uncarried sums fit in one word
  static constexpr int terms = digit_count;                // finite ones other than -0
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

  /// Zero, infinite or NaN.
  KINPLACE_HOST_DEVICE static bool is_special(double value) {
    return (to_bits(value) & ~sign_bit) - 1 >= infinity_bits - 1;
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t digit(int i) const {
    return static_cast<std::uint64_t>(words_[i]);
  }

  /// The bits of the nearest number in the IEEE format with that many bits of each kind.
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

  // The rest are for a carried sum that is not negative.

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

  /// The bits of the nearest number in a format whose least subnormal is 2^least.
  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t nearest(int length, int precision,
                                                           int least) const {
    const int last = length - precision > least - Unit ? length - precision : least - Unit;
    if (last == 0) {
      return digit(1) << 32 | digit(0);  // such a double's bits are its count of units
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

/// For doubles: 2,098 bits, and room for 2^63 of them.
using LongSum = FixedPointSum<-1074, 68>;

/// For their products.
using LongDot = FixedPointSum<2 * -1074, 134>;

}  // namespace kinplace::detail
