// The arguments of the kernels behind ResidentKernels. They choose the type of number at run time,
// with branches that all threads take alike, so that few kernels serve all types.
#pragma once

#include <cstdint>

#include "cuda/states.hpp"
#include "kernels/range_jobs.hpp"

namespace kinplace::detail::cuda {

/// Does a RowCopy in words of 1, 4 or 8 bytes, with 2^lane_bits threads for each row.
struct MoveRows : RowCopy {
  static constexpr int resident = 4;
  int word_size = 1;
  int lane_bits = 0;
};

/// Consecutive words, by where they start in the source and in the target.
struct WordRun {
  Index source = 0;
  Index first_block = 0;
};

struct MoveRuns {
  static constexpr int resident = 4;
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  const WordRun* runs = nullptr;
  Index run_count = 0;
  Index words = 0;
  int word_size = 1;
};

/// A whole segment, a part of a long one, or a run of tallies to merge.
struct alignas(16) RowPiece {
  static constexpr int longest = 256;
  std::int32_t begin = 0;
  std::int32_t end = 0;
  /// The segment's target, or the row of tallies that gets the piece's result.
  std::int32_t target = 0;
  std::int32_t whole = 0;  ///< The number of the piece that is the whole segment.
};

/// What all launches of one CardSegments::reduce share.
struct SegmentJob {
  /// The words at the start of `notes`: three counts, and then each uncertain sum as its whole
  /// piece * width + col.
  enum Note { uncertain_count, further_count, overflow_count, first_uncertain };

  Number type = Number::float64;
  bool is_min = false;
  bool is_mean = false;
  Index width = 0;
  ByteRows x{};
  ByteRows out{};
  Arrivals arrivals{};
  const std::int32_t* segments = nullptr;  ///< The segment of each whole piece.
  const std::int32_t* list = nullptr;      ///< If this is null, a position is a row of `x`.
  const RowPiece* pieces = nullptr;
  double* short_forms = nullptr;  ///< They are laid out as in Partials.
  unsigned long long* notes = nullptr;
};

using SumTally = BoundedSum<double, false>;

/// The sort key of the value that wins a minimum or maximum.
struct KeyTally {
  std::int64_t key = INT64_MAX;

  KINPLACE_HOST_DEVICE void merge(const KeyTally& other) { key = least(key, other.key); }
};

/// Reduces `count` pieces from `first`. A team of 2^lane_bits rows by 2^col_bits columns, within
/// one warp, takes a piece. It reads the tallies `from` and writes the tallies `to`, where set.
template <class Tally>
struct ReduceRows {
  static constexpr int resident = 4;
  SegmentJob job{};
  Index first = 0;
  Index count = 0;
  int lane_bits = 0;
  int col_bits = 0;
  const Tally* from = nullptr;
  Tally* to = nullptr;
};

/// The long accumulators of the long segments, whose whole pieces start at `first`.
struct LongRows {
  LongSum* sums = nullptr;
  Index first = 0;
};

/// Adds `count` parts of long segments, from piece `first`, to their long accumulators.
struct AddLongRows {
  static constexpr int resident = 2;
  SegmentJob job{};
  LongRows long_rows{};
  Index first = 0;
  Index count = 0;
};

/// A term of a partial result beyond its short form. `cell` is partial * width + col.
struct FurtherTerm {
  Index cell = 0;
  double term = 0;
};

/// Redoes the uncertain sums with long accumulators. It counts all further terms, and stores as
/// many as there is `room` for. Without `job.out` it makes only the partial results.
struct SettleRows {
  static constexpr int resident = 2;
  SegmentJob job{};
  LongRows long_rows{};
  Index count = 0;
  FurtherTerm* further = nullptr;
  Index room = 0;
};

/// Raises `bounds`, which start as zeros, to those of an IntegerCode for `x` plus `bias`.
struct FindBounds {
  static constexpr int resident = 4;
  static constexpr int bias = 2048;
  NumberRows x{};
  bool skips_zeros = false;
  int* bounds = nullptr;
};

}  // namespace kinplace::detail::cuda
