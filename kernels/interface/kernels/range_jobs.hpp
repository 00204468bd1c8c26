// The steps with which a GPU reduces ranges of rows, by the method of subtrees/range_table.hpp.
// They are also the arguments of its kernels, so this is C++17. All pointers are device addresses.
#pragma once

#include <cstdint>

#include "kernels/byte_rows.hpp"

namespace kinplace::detail {

/// The rows from `begin` up to `end`.
struct RowRange {
  std::int32_t begin = 0;
  std::int32_t end = 0;
};

/// The layout of an IntegerCode.
struct WordCode {
  bool is_sum = true;
  bool is_min = false;
  /// Whether three words after the digits count the values that are -0 or not finite.
  bool has_counts = false;
  int low = 0;  ///< The exponent of the first digit.
  int digits = 1;

  [[nodiscard]] KINPLACE_HOST_DEVICE int words() const { return digits + (has_counts ? 3 : 0); }
};

struct NumberRows {
  ByteRows bytes{};
  Number type = Number::float64;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
};

/// Writes a row of words for each of `x.rows` items. Item i is row list[i] of `x`, or if there is
/// no list the combination of the rows from offsets[i] up to offsets[i + 1].
struct EncodeRows {
  static constexpr int resident = 4;
  WordCode code{};
  NumberRows x{};
  const std::int32_t* list = nullptr;
  const std::int32_t* offsets = nullptr;
  std::int64_t* words = nullptr;
};

/// Combines ranges of a table's rows into each of the `count` rows of `out`. The table's `rows`
/// rows are followed by a row for each whole group of `fan_in` of them, then by a row for each such
/// group of those, and so on until a level has at most `fan_in` rows.
struct CombineRanges {
  static constexpr int resident = 4;
  static constexpr int fan_in = 8;
  bool is_sum = true;
  bool keeps = false;  ///< Whether what `out` holds is combined too.
  const std::int64_t* table = nullptr;
  std::int64_t rows = 0;
  std::int64_t width = 0;
  /// Row i takes the ranges from offsets[i] up to offsets[i + 1], or without offsets range i. If
  /// there are no ranges either, it takes group i.
  const std::int64_t* offsets = nullptr;
  const RowRange* ranges = nullptr;
  std::int64_t count = 0;
  std::int64_t* out = nullptr;
};

/// Rounds rows of words into `out`, and divides each by its element of `divisors` if that is set.
struct DecodeRows {
  static constexpr int resident = 2;
  WordCode code{};
  const std::int64_t* words = nullptr;
  const std::int64_t* divisors = nullptr;
  NumberRows out{};
  unsigned long long* overflows = nullptr;  ///< The back end sets this.
};

}  // namespace kinplace::detail
