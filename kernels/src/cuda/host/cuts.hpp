// Cuts a chunk's segments into pieces of bounded length, so that one huge segment occupies the card
// as well as a million tiny ones.
#pragma once

#include <vector>

#include "cuda/host/chunks.hpp"
#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

/// The segments of at most `longest` positions, each whole, with its number as its slot.
struct ShortSegments {
  ShortSegments(Stream& stream, const Chunk& chunk, Index longest);

  Scratch<Index> offsets;
  Pieces pieces;
};

/// The others.
struct LongSegments {
  LongSegments(const Chunk& chunk, Index longest);

  [[nodiscard]] Index mean_size() const { return list.empty() ? 0 : positions / std::ssize(list); }

  std::vector<Piece> list;
  Index positions = 0;
};

/// Those in about `wanted` parts, whose length is a multiple of `shortest`.
struct Parts {
  Parts(Stream& stream, const LongSegments& segments, Index wanted, Index shortest);

  Scratch<Piece> lists;
  Pieces parts;
  /// For each segment, the slots of its parts.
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
