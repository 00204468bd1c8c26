// Cuts a chunk's segments into pieces of bounded length, so that one huge segment occupies the card
// as well as a million tiny ones.
#pragma once

#include "cuda/host/chunks.hpp"
#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

/// The segments of at most `longest` positions, each whole, with its number as its slot.
struct ShortSegments {
  ShortSegments(Stream& stream, const Chunk& chunk, Index longest);

  Scratch<Index> offsets;
  Pieces pieces;
};

/// The others, in about `wanted` parts that are no shorter than `shortest`.
struct LongSegments {
  LongSegments(Stream& stream, const Chunk& chunk, Index longest, Index wanted, Index shortest);

  Scratch<Piece> lists;
  Pieces parts;
  /// For each of these segments, the slots of its parts.
  Pieces merges;
};

/// How a block's threads share pieces: see Combine.
struct Team {
  /// For pieces of about `length` positions. With `by_columns`, a column lies together in memory.
  Team(Index length, Index width, bool by_columns);

  [[nodiscard]] Index threads_per_piece(Index width) const {
    return lanes * divide_up(width, cols) * cols;
  }

  int cols;
  int lanes;
};

/// The mean size of the segments, in which a few huge ones count little.
[[nodiscard]] Index typical_size(const Chunk& chunk);

}  // namespace kinplace::detail::cuda
