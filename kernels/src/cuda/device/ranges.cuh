// The kernels that write numbers as an IntegerCode, combine ranges of them, and round the results.
#pragma once

#include "cuda/device/numbers.cuh"

namespace kinplace::detail::cuda {

/// A number as its sign and odd * 2^exponent. `odd` is 0 if the number is zero or not finite.
struct OddForm {
  __device__ OddForm(std::uint64_t bits, Number type) {
    if (type == Number::int64) {
      is_negative = (bits & sign_bit) != 0;
      odd = is_negative ? 0 - bits : bits;
    } else {
      bits = to_bits(widened(bits, type));
      const std::uint64_t magnitude = bits & ~sign_bit;
      const std::uint64_t scale = magnitude >> 52 == 0 ? 0 : (magnitude >> 52) - 1;
      is_negative = bits != magnitude;
      is_finite = magnitude < infinity_bits;
      is_nan = magnitude > infinity_bits;
      odd = is_finite ? magnitude - (scale << 52) : 0;
      exponent = static_cast<int>(scale) - 1074;
    }
    const int zeros = odd == 0 ? 0 : __popcll((odd - 1) & ~odd);
    odd >>= zeros;
    exponent += zeros;
  }

  [[nodiscard]] __device__ bool is_minus_zero() const {
    return is_negative && is_finite && odd == 0;
  }

  /// Returns the signed 32-bit digit whose lowest bit stands for 2^low.
  [[nodiscard]] __device__ std::int64_t digit(int low) const {
    const int shift = low - exponent;
    const std::uint64_t moved = shift >= 0 ? odd >> (shift & 63) : odd << (-shift & 63);
    const auto part =
        static_cast<std::int64_t>(shift > -32 && shift < 64 ? moved & 0xffff'ffff : 0);
    return is_negative ? -part : part;
  }

  /// Returns what the number adds to one of the three words after the digits.
  [[nodiscard]] __device__ std::int64_t count(int which) const {
    if (which == 2) {
      return is_minus_zero() ? 0 : 1;
    }
    return is_nan || (!is_finite && is_negative == (which == 1)) ? 1 : 0;
  }

  std::uint64_t odd = 0;
  int exponent = 0;
  bool is_negative = false;
  bool is_finite = true;
  bool is_nan = false;
};

__device__ __forceinline__ void perform(const FindBounds& job) {
  int bounds[3] = {};
  for (Index i = thread_in_grid(); i < job.x.rows * job.x.cols; i += threads_in_grid()) {
    const OddForm value(load_bits(job.x.bytes.at(i / job.x.cols, i % job.x.cols), job.x.type),
                        job.x.type);
    if (value.odd != 0) {
      const int length = 64 - __clzll(static_cast<long long>(value.odd));
      bounds[0] = max(bounds[0], FindBounds::bias - value.exponent);
      bounds[1] = max(bounds[1], FindBounds::bias + value.exponent + length);
    } else if (!value.is_finite || (value.is_negative && !job.skips_zeros)) {
      bounds[2] = 1;
    }
  }
#pragma unroll
  for (int which = 0; which < 3; ++which) {
#pragma unroll 1
    for (int half = warp_size / 2; half > 0; half /= 2) {
      bounds[which] = max(bounds[which], __shfl_down_sync(0xffff'ffff, bounds[which], half));
    }
    if (thread_in_warp() == 0) {
      atomicMax(job.bounds + which, bounds[which]);
    }
  }
}

/// Gives each word a thread, so that the stores are contiguous.
__device__ __forceinline__ void perform(const EncodeRows& job) {
  const WordCode& code = job.code;
  const Index width = job.x.cols * code.words();
  for (Index i = thread_in_grid(); i < job.x.rows * width; i += threads_in_grid()) {
    const Index item = i / width;
    const Index col = (i - item * width) / code.words();
    const auto word = static_cast<int>(i - item * width - col * code.words());
    const int begin = job.list != nullptr ? job.list[item] : job.offsets[item];
    const int end = job.list != nullptr ? begin + 1 : job.offsets[item + 1];
    std::int64_t result = code.is_sum ? 0 : INT64_MAX;
#pragma unroll 1
    for (int row = begin; row < end; ++row) {
      const std::uint64_t bits = load_bits(job.x.bytes.at(row, col), job.x.type);
      if (!code.is_sum) {
        result = least(result, key_of(bits, job.x.type, code.is_min));
      } else if (const OddForm value(bits, job.x.type); word < code.digits) {
        result += value.digit(code.low + 32 * word);
      } else {
        result += value.count(word - code.digits);
      }
    }
    job.words[i] = result;
  }
}

/// Combines one word of a range. Each level takes the ends that fill no group of the next.
__device__ __forceinline__ std::int64_t with_range(std::int64_t result, const CombineRanges& job,
                                                   RowRange range, Index word) {
  constexpr int fan_in = CombineRanges::fan_in;
  const std::int64_t* level = job.table + word;
  const auto take = [&](int begin, int end) {
#pragma unroll 1
    for (int row = begin; row < end; ++row) {
      result = job.is_sum ? result + level[row * job.width] : least(result, level[row * job.width]);
    }
  };
#pragma unroll 1
  for (Index rows = job.rows; range.end - range.begin > fan_in; rows /= fan_in) {
    const RowRange groups{(range.begin + fan_in - 1) / fan_in, range.end / fan_in};
    take(range.begin, groups.begin * fan_in);
    take(groups.end * fan_in, range.end);
    level += rows * job.width;
    range = groups;
  }
  take(range.begin, range.end);
  return result;
}

__device__ __forceinline__ void perform(const CombineRanges& job) {
  for (Index i = thread_in_grid(); i < job.count * job.width; i += threads_in_grid()) {
    const Index row = i / job.width;
    const Index end = job.offsets == nullptr ? row + 1 : job.offsets[row + 1];
    std::int64_t result = job.keeps ? job.out[i] : (job.is_sum ? 0 : INT64_MAX);
#pragma unroll 1
    for (Index at = job.offsets == nullptr ? row : job.offsets[row]; at < end; ++at) {
      const auto first = static_cast<std::int32_t>(at * CombineRanges::fan_in);
      const RowRange range =
          job.ranges != nullptr ? job.ranges[at] : RowRange{first, first + CombineRanges::fan_in};
      result = with_range(result, job, range, i - row * job.width);
    }
    job.out[i] = result;
  }
}

/// Returns 2^exponent, which must be a finite double.
__device__ __forceinline__ double power_of_two(int exponent) {
  return from_bits(exponent < -1022 ? std::uint64_t{1} << ((exponent + 1074) & 63)
                                    : static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// Rounds the digits of a finite sum. Returns false if an integer does not fit.
__device__ __forceinline__ bool round_digits(const WordCode& code, const std::int64_t* words,
                                             Number type, double& result) {
  SumTally sum;
  sum.add({0, 0, 0});
#pragma unroll 1
  for (int at = 0; at < code.digits; ++at) {
    if (words[at] != 0) {
      const double unit = power_of_two(code.low + 32 * at);
      for_each_term(words[at], Number::int64, [&](double half) { sum.add({half * unit, 0, 0}); });
    }
  }
  if (round_sum(sum, type, result)) {
    return true;
  }
  LongSum exact;
  exact.add(0);
#pragma unroll 1
  for (int at = 0; at < code.digits; ++at) {
    const std::int64_t word = words[at];
    exact.add_scaled(word < 0 ? -word : word, code.low + 32 * at, word < 0);
  }
  return round_sum(exact, type, result);
}

__device__ __forceinline__ void perform(const DecodeRows& job) {
  const WordCode& code = job.code;
  for (Index i = thread_in_grid(); i < job.out.rows * job.out.cols; i += threads_in_grid()) {
    const Index row = i / job.out.cols;
    const std::int64_t* words = job.words + i * code.words();
    const std::int64_t* counts = words + code.digits;
    double result = 0;
    if (!code.is_sum) {
      result = number_with(words[0], job.out.type, code.is_min);
    } else if (code.has_counts && counts[0] != 0) {
      result = from_bits(counts[1] != 0 ? nan_bits : infinity_bits);
    } else if (code.has_counts && (counts[1] != 0 || counts[2] == 0)) {
      result = from_bits(sign_bit | (counts[1] != 0 ? infinity_bits : 0));
    } else if (!round_digits(code, words, job.out.type, result)) {
      atomicAdd(job.overflows, 1);
    }
    if (job.divisors != nullptr) {
      result = canonical(result / static_cast<double>(job.divisors[row]));
    }
    store_number(job.out.bytes.at(row, i - row * job.out.cols), result, job.out.type);
  }
}

}  // namespace kinplace::detail::cuda
