#pragma once

#include <cstdint>

#include "exact/doubles.hpp"

namespace kinplace::detail {

/// The exact sum of any doubles, as a fixed-point integer in units of 2^-1074 (Kulisch's long
/// accumulator). Each 64-bit word holds a 32-bit digit, so additions need no carries until much
/// later. Carried sums combine by adding their words, which is what lets MPI_SUM reduce them.
class LongSum {
 public:
  static constexpr int digit_count = 68;  // 2,098 bits for doubles, and room for 2^63 of them
  static constexpr int word_count = digit_count + 4;

  KINPLACE_HOST_DEVICE void add(double value) {
    const std::uint64_t bits = to_bits(value);
    const std::uint64_t magnitude = bits & ~sign_bit;
    const std::int64_t sign = bits == magnitude ? 1 : -1;
    if (magnitude >= infinity_bits) {
      ++words_[magnitude > infinity_bits ? nans : (sign > 0 ? plus_infinities : minus_infinities)];
      return;
    }
    if (bits == sign_bit) {
      return;
    }
    const int biased = static_cast<int>(magnitude >> 52);
    const int position = biased == 0 ? 0 : biased - 1;
    const std::uint64_t mantissa = magnitude - (static_cast<std::uint64_t>(position) << 52);
    const int shift = position % 32;
    const std::uint64_t upper = mantissa >> (32 - shift);
    std::int64_t* digits = words_ + position / 32;
    digits[0] += sign * static_cast<std::int64_t>((mantissa << shift) & digit_mask);
    digits[1] += sign * static_cast<std::int64_t>(upper & digit_mask);
    digits[2] += sign * static_cast<std::int64_t>(upper >> 32);
    if (++words_[terms] % carry_interval == 0) {
      carry();
    }
  }

  KINPLACE_HOST_DEVICE void add(const LongSum& other) {
    for (int i = 0; i < word_count; ++i) {
      words_[i] += other.words_[i];
    }
    carry();
  }

  /// Brings every digit into [0, 2^32) but the top one, which keeps the sign.
  KINPLACE_HOST_DEVICE void carry() {
    for (int i = 0; i + 1 < digit_count; ++i) {
      words_[i + 1] += words_[i] >> 32;
      words_[i] &= static_cast<std::int64_t>(digit_mask);
    }
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE bool is_finite() const {
    return words_[nans] == 0 && words_[plus_infinities] == 0 && words_[minus_infinities] == 0;
  }

  /// The nearest double, ties to even; -0 if nothing but -0 was added.
  [[nodiscard]] KINPLACE_HOST_DEVICE double rounded() const {
    if (words_[nans] != 0 || (words_[plus_infinities] != 0 && words_[minus_infinities] != 0)) {
      return from_bits(nan_bits);
    }
    if (!is_finite()) {
      return from_bits(infinity_bits | (words_[minus_infinities] != 0 ? sign_bit : 0));
    }
    if (words_[terms] == 0) {
      return -0.0;
    }
    LongSum magnitude = *this;
    magnitude.carry();
    const bool negative = magnitude.words_[digit_count - 1] < 0;
    if (negative) {
      for (int i = 0; i < digit_count; ++i) {
        magnitude.words_[i] = -magnitude.words_[i];
      }
      magnitude.carry();
    }
    return from_bits(magnitude.nearest_bits() | (negative ? sign_bit : 0));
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

  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t digit(int i) const {
    return static_cast<std::uint64_t>(words_[i]);
  }

  /// The bits of the nearest double to a carried sum that is not negative.
  [[nodiscard]] KINPLACE_HOST_DEVICE std::uint64_t nearest_bits() const {
    int top = digit_count - 1;
    while (top > 1 && words_[top] == 0) {
      --top;
    }
    int length = 32 * top;
    for (std::uint64_t rest = digit(top); rest != 0; rest >>= 1) {
      ++length;
    }
    if (length <= 53) {
      return digit(1) << 32 | digit(0);  // such a double's bits are its count of units
    }
    if (length > 2098) {
      return infinity_bits;
    }
    const int half = length - 54;  // the highest bit that rounding drops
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
    return (static_cast<std::uint64_t>(half + 1) << 52) + (kept >> 1) + (up ? 1 : 0);
  }

  std::int64_t words_[word_count] = {};
};

}  // namespace kinplace::detail
