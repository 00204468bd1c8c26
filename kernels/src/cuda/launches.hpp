// What the host tells each kernel. All pointers are device memory, and all matrices are dense and
// row-major. This file and those under device/ are C++17, which older toolkits can compile.
#pragma once

#include <cstdint>
#include <variant>

#include "exact/long_sum.hpp"

namespace kinplace {
using Index = std::int64_t;  // as in the public headers, which need C++20
}

namespace kinplace::detail::cuda {

/// Every kernel runs blocks of this many threads, and strides over its work with any grid.
inline constexpr int block_size = 256;
inline constexpr int warp_size = 32;

enum class Combine { sum, min, max };

/// Rows from `begin` up to `end`, whose terms go to `slot`.
struct Piece {
  Index begin;
  Index end;
  Index slot;
};

/// Combines each piece, column by column, into a short form: one row of `terms` for min and max,
/// two for a sum. The first term of a sum that two doubles cannot hold is NaN.
struct CombinePieces {
  Combine combine;
  const double* values;
  Index width;
  const Piece* pieces;
  Index piece_count;
  /// A piece is taken `lanes` rows by `cols` columns at a time. Both are powers of two, and their
  /// product is at most `block_size`.
  int lanes;
  int cols;
  double* terms;
};

/// Every `stride`th value from `begin` up to `end`, to be added to one long sum.
struct Strand {
  Index begin;
  Index end;
  Index stride;
  Index sum;
};

struct AddStrands {
  const double* values;
  const Strand* strands;
  Index strand_count;
  LongSum* sums;
};

struct RoundLongSums {
  const LongSum* sums;
  Index count;
  double* rounded;
};

/// Rows from `begin` up to `end` that share a factor.
struct Band {
  Index begin;
  Index end;
  Index factor;
};

/// c = a * factor, in the rows of the listed bands. The factors lie one after another.
struct BandProduct {
  const double* a;
  const double* factors;
  double* c;
  Index inner;
  Index width;
  const Band* bands;
  Index band_count;
};

/// A warp for each band and `cols` columns: for small families, and narrow factors.
struct MultiplyStrips {
  static constexpr int rows = 8;  ///< The most in a band.
  static constexpr int cols = warp_size;
  BandProduct product;
};

/// A block for each band and `cols` columns, through shared memory.
struct MultiplyTiles {
  static constexpr int rows = 128;  ///< The most in a band.
  static constexpr int cols = 64;
  BandProduct product;
};

using Launch =
    std::variant<CombinePieces, AddStrands, RoundLongSums, MultiplyStrips, MultiplyTiles>;

KINPLACE_HOST_DEVICE constexpr Index divide_up(Index count, Index divisor) {
  return (count + divisor - 1) / divisor;
}

}  // namespace kinplace::detail::cuda
