// Cuts a chunk's segments into pieces of bounded length, so that one huge segment keeps the GPU as
// busy as a million tiny ones do.
#pragma once

#include <vector>

#include "cuda/host/chunks.hpp"
#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

/// The segments of at most `longest` positions. Each is one piece, whose slot is its number.
struct ShortSegments {
  ShortSegments(Stream& stream, const Chunk& chunk, Index longest);

  Scratch<Index> offsets;
  Pieces pieces;
};

/// The segments of more than `longest` positions.
struct LongSegments {
  LongSegments(const Chunk& chunk, Index longest);

  [[nodiscard]] Index mean_size() const { return list.empty() ? 0 : positions / std::ssize(list); }

  std::vector<Piece> list;
  Index positions = 0;
};

/// The long segments cut into about `wanted` parts, whose length is a multiple of `shortest`.
struct Parts {
  Parts(Stream& stream, const LongSegments& segments, Index wanted, Index shortest);

  Scratch<Piece> lists;
  Pieces parts;
  /// A piece for each segment, which covers the slots of that segment's parts.
  Pieces merges;
};

/// The shape of the group of threads that reduces one piece: `lanes` rows by `cols` columns.
struct Team {
  /// Chooses a shape for pieces of about `length` positions. `by_columns` means column-major input.
  Team(Index length, Index width, bool by_columns);

  [[nodiscard]] Index threads_per_piece(Index width) const {
    return lanes * divide_up(width, cols) * cols;
  }

  int cols;
  int lanes;
};

/// Returns the mean segment size, with each size capped so that a few huge ones count little.
[[nodiscard]] Index typical_size(const Chunk& chunk);

}  // namespace kinplace::detail::cuda
