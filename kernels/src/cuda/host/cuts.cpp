#include "cuda/host/cuts.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace kinplace::detail::cuda {
namespace {

/// With fewer rows, a thread would spend more on merging with its neighbours than on its own rows.
constexpr Index least_rows_per_thread = 8;

std::uint32_t clamped(Index value, Index most) {
  return static_cast<std::uint32_t>(std::clamp<Index>(value, 1, most));
}

Pieces evenly(Index end, Index length) {
  return {.count = end <= length ? 1 : divide_up(end, length), .length = length, .end = end};
}

}  // namespace

ShortSegments::ShortSegments(Stream& stream, const Chunk& chunk, Index longest)
    : offsets(stream.upload(chunk.offsets)) {
  if (offsets) {
    pieces = {.count = chunk.segment_count(), .offsets = offsets.get(), .length = longest};
  } else if (chunk.positions <= longest) {
    pieces = evenly(chunk.positions, chunk.positions);
  }
}

LongSegments::LongSegments(const Chunk& chunk, Index longest) {
  for (Index segment = 0; segment < chunk.segment_count(); ++segment) {
    if (chunk.size(segment) > longest) {
      list.push_back({chunk.start(segment), chunk.start(segment + 1), segment, segment});
      positions += chunk.size(segment);
    }
  }
}

Parts::Parts(Stream& stream, const LongSegments& segments, Index wanted, Index shortest) {
  std::vector<Piece> list = segments.list;
  const Index length = divide_up(divide_up(segments.positions, wanted), shortest) * shortest;
  const Index count = std::ssize(list);
  if (count == 1 && list[0].segment == 0) {
    parts = evenly(segments.positions, length);
    merges = evenly(parts.count, parts.count);
    return;
  }
  for (Index i = 0; i < count; ++i) {
    const Piece whole = list[i];
    list[i].begin = std::ssize(list) - count;
    for (Index begin = whole.begin; begin < whole.end; begin += length) {
      list.push_back(
          {begin, std::min(begin + length, whole.end), std::ssize(list) - count, whole.segment});
    }
    list[i].end = std::ssize(list) - count;
  }
  lists = stream.upload<Piece>(list);
  merges = {.count = count, .listed = lists.get()};
  parts = {.count = std::ssize(list) - count, .listed = lists.get() + count};
}

Team::Team(Index length, Index width, bool by_columns)
    : cols(by_columns && length >= least_rows_per_thread
               ? 1
               : static_cast<int>(std::bit_ceil(clamped(width, warp_size)))),
      lanes(static_cast<int>(
          std::bit_floor(clamped(length / least_rows_per_thread, block_size / cols)))) {}

Index typical_size(const Chunk& chunk) {
  Index positions = 0;
  for (Index segment = 0; segment < chunk.segment_count(); ++segment) {
    positions += std::min(chunk.size(segment), least_rows_per_thread * block_size);
  }
  return positions / chunk.segment_count();
}

}  // namespace kinplace::detail::cuda
