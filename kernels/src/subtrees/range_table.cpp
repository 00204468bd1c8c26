#include "kernels/subtrees/range_table.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include <kinplace/kernels/errors.hpp>

#include "kernels/exact/long_sum.hpp"

namespace kinplace::detail {
namespace {

constexpr std::int64_t least_key = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t no_key = std::numeric_limits<std::int64_t>::max();

/// The magnitude of a finite value other than zero, as odd * 2^exponent.
struct OddMultiple {
  OddMultiple(std::uint64_t whole, int scale)
      : odd(whole >> std::countr_zero(whole)), exponent(scale + std::countr_zero(whole)) {}

  std::uint64_t odd;
  int exponent;
};

std::uint64_t bits_of(std::int64_t value) {
  return static_cast<std::uint64_t>(value);
}

std::uint64_t magnitude_of(std::int64_t value) {
  return value < 0 ? -bits_of(value) : bits_of(value);
}

OddMultiple odd_multiple(std::int64_t value) {
  return {magnitude_of(value), 0};
}

OddMultiple odd_multiple(double value) {
  const std::uint64_t bits = to_bits(value) & ~sign_bit;
  const std::uint64_t scale = std::max<std::uint64_t>(bits >> 52, 1) - 1;
  return {bits - (scale << 52), static_cast<int>(scale) - 1074};
}

/// Returns a key that is least for the value that `op` prefers, and for NaN.
template <class T>
std::int64_t sort_key(Op op, T value) {
  std::int64_t key = 0;
  if constexpr (std::is_integral_v<T>) {
    key = value;
  } else if (std::isnan(value)) {
    return least_key;
  } else {
    key = order_key(value);
  }
  return op == Op::min ? key : ~key;
}

template <class T>
T from_sort_key(Op op, std::int64_t key) {
  if constexpr (std::is_integral_v<T>) {
    return op == Op::min ? key : ~key;
  } else if (key == least_key) {
    return std::numeric_limits<T>::quiet_NaN();
  } else {
    key = std::min(key, order_key(HUGE_VAL));
    return static_cast<T>(from_order_key(op == Op::min ? key : ~key));
  }
}

/// Rounds the sum of digits[i] * 2^(low + 32 i).
template <class T>
T round_digits(std::span<const std::int64_t> digits, int low) {
  if constexpr (!std::is_integral_v<T>) {
    if (digits.size() > 3) {
      LongSum sum;
      for (int at = 0; at < std::ssize(digits); ++at) {
        sum.add_scaled(magnitude_of(digits[at]), low + 32 * at, digits[at] < 0);
      }
      return std::is_same_v<T, float> ? sum.rounded_to_float() : static_cast<T>(sum.rounded());
    }
  }
  Int128 whole = 0;
  for (Index at = std::ssize(digits) - 1; at >= 0; --at) {
    whole = whole * (Int128{1} << 32) + digits[at];
  }
  if constexpr (std::is_integral_v<T>) {
    whole *= Int128{1} << (whole == 0 ? 0 : low);
    if (whole < least_key || whole > no_key) {
      throw OverflowError("a sum of integers does not fit in 64 bits");
    }
    return static_cast<T>(whole);
  } else {
    // Scaling rounds nothing: a subnormal result is a multiple of the least subnormal already.
    return std::ldexp(static_cast<T>(whole), low);
  }
}

}  // namespace

template <class T>
IntegerCode<T>::IntegerCode(Op op, MatrixView<const T> values) : op_(op) {
  for (Index row = 0; op == Op::sum && row < values.rows(); ++row) {
    for (Index col = 0; col < values.cols(); ++col) {
      if (const T value = values(row, col); value == 0 || !std::isfinite(value)) {
        bounds_[2] |= value != 0 || std::signbit(value) ? 1 : 0;
      } else {
        const auto [odd, exponent] = odd_multiple(value);
        bounds_[0] = std::max<std::int64_t>(bounds_[0], -exponent);
        bounds_[1] = std::max<std::int64_t>(bounds_[1], exponent + 64 - std::countl_zero(odd));
      }
    }
  }
}

template <class T>
Index IntegerCode<T>::digits() const {
  return std::max<Index>((bounds_[0] + bounds_[1] + 31) / 32, 1);
}

template <class T>
Index IntegerCode<T>::words_per_value() const {
  return digits() + 3 * bounds_[2];
}

template <class T>
Index IntegerCode<T>::batch(Index rows, Index cols) const {
  constexpr Index words_at_once = 1 << 21;
  return std::max<Index>(std::min(words_at_once / ((rows + 1) * words_per_value()), cols), 1);
}

template <class T>
void IntegerCode<T>::encode_term(T value, std::int64_t* words) const {
  if (bounds_[2] != 0) {
    std::int64_t* counts = words + digits();
    counts[0] = !std::isfinite(value) && !(value < 0) ? 1 : 0;  // NaN counts as both infinities
    counts[1] = !std::isfinite(value) && !(value > 0) ? 1 : 0;
    counts[2] = value != 0 || !std::signbit(value) ? 1 : 0;
  }
  if (value != 0 && std::isfinite(value)) {
    const auto [odd, exponent] = odd_multiple(value);
    const int shift = exponent - low();
    words += shift / 32;
    for (Uint128 rest = Uint128{odd} << shift % 32; rest != 0; rest >>= 32) {
      *words++ = (value < 0 ? -1 : 1) * static_cast<std::int64_t>(rest & 0xffff'ffff);
    }
  }
}

template <class T>
T IntegerCode<T>::rounded_sum(const std::int64_t* words) const {
  if (const std::int64_t* counts = words + digits(); bounds_[2] != 0) {
    using Limits = std::numeric_limits<T>;
    if (counts[0] != 0) {
      return counts[1] != 0 ? Limits::quiet_NaN() : Limits::infinity();
    }
    if (counts[1] != 0 || counts[2] == 0) {
      return counts[1] != 0 ? -Limits::infinity() : -T{};
    }
  }
  return round_digits<T>({words, words + digits()}, low());
}

template <class T>
void IntegerCode<T>::encode(MatrixView<const T> values, Index row, std::int64_t* words) const {
  for (Index col = 0; col < values.cols(); ++col, words += words_per_value()) {
    if (op_ == Op::sum) {
      encode_term(values(row, col), words);
    } else {
      *words = sort_key(op_, values(row, col));
    }
  }
}

template <class T>
void IntegerCode<T>::decode(const std::int64_t* words, MatrixView<T> out, Index row) const {
  for (Index col = 0; col < out.cols(); ++col, words += words_per_value()) {
    out(row, col) = op_ == Op::sum ? rounded_sum(words) : from_sort_key<T>(op_, *words);
  }
}

template class IntegerCode<float>;
template class IntegerCode<double>;
template class IntegerCode<std::int64_t>;

RangeTable::RangeTable(Op op, Index rows, Index width,
                       const std::function<void(Index row, std::int64_t* words)>& fill)
    : is_sum_(op == Op::sum), rows_(rows), width_(width) {
  // Prefix sums start with a row of zeros. A segment tree has its leaves after its inner nodes.
  const Index first = is_sum_ ? 1 : rows;
  cells_.resize((first + rows) * width);
  for (Index row = 0; row < rows; ++row) {
    fill(row, cells_.data() + (first + row) * width);
  }
  for (Index at = width; is_sum_ && at < std::ssize(cells_); ++at) {
    cells_[at] = static_cast<std::int64_t>(bits_of(cells_[at]) + bits_of(cells_[at - width]));
  }
  for (Index node = rows - 1; !is_sum_ && node > 0; --node) {
    std::int64_t* words = cells_.data() + node * width;
    combine({}, words);
    take_least(2 * node, words);
    take_least(2 * node + 1, words);
  }
}

void RangeTable::combine(std::span<const RowRange> ranges, std::int64_t* words) const {
  std::fill_n(words, width_, is_sum_ ? 0 : no_key);
  add(ranges, words);
}

void RangeTable::take_least(Index row, std::int64_t* words) const {
  const std::int64_t* cells = cells_.data() + row * width_;
  std::transform(cells, cells + width_, words, words,
                 [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
}

void RangeTable::add(std::span<const RowRange> ranges, std::int64_t* words) const {
  const Index width = width_;
  for (const auto& [begin, end] : ranges) {
    for (Index at = 0; is_sum_ && at < width; ++at) {
      words[at] += static_cast<std::int64_t>(bits_of(cells_[end * width + at]) -
                                             bits_of(cells_[begin * width + at]));
    }
    for (Index left = rows_ + begin, right = rows_ + end; !is_sum_ && left < right;
         left /= 2, right /= 2) {
      if (left % 2 == 1) {
        take_least(left++, words);
      }
      if (right % 2 == 1) {
        take_least(--right, words);
      }
    }
  }
}

}  // namespace kinplace::detail
