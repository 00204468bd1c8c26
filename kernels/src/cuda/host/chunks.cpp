#include "cuda/host/chunks.hpp"

#include <algorithm>
#include <string>

#include "cuda/host/long_sums.hpp"

namespace kinplace::detail::cuda {
namespace {

/// Larger chunks gain nothing, and the host holds a chunk's short forms.
constexpr std::size_t largest_chunk_bytes = std::size_t{512} << 20;

/// The host holds two long sums for each column of a panel.
constexpr Index widest_panel = Index{1} << 14;

/// Allowances, in doubles, for the lists of pieces, bands and pointers.
constexpr Index segment_lists = 8;
constexpr Index position_lists = 1;

}  // namespace

// The other half of the free memory is for long sums, the terms of long segments' pieces, cuBLAS,
// and other processes on the same card.
Chunker::Chunker(const SegmentRows& rows, std::size_t free_bytes)
    : segments_(rows.segments),
      width_(rows.width()),
      inner_(rows.times ? rows.x.cols() : 0),
      shares_factor_(rows.times && rows.times->is_shared()),
      budget_(static_cast<Index>(std::min(free_bytes / 2, largest_chunk_bytes) / sizeof(double))) {
  // A factor's panel, with a row of products and a short form, takes at most half of a chunk.
  const Index fixed = inner_ + segment_lists + position_lists;
  const Index per_column = inner_ + 3;
  panel_width_ = std::min((budget_ - fixed) / 2 / per_column, widest_panel);
  if (panel_width_ < 1) {
    throw DeviceError("the GPU has too little free memory for rows of " +
                      std::to_string(rows.x.cols()) + " values; one step may take " +
                      std::to_string(budget_ * sizeof(double)) +
                      " bytes; free some, or use the CPU");
  }
}

std::vector<Panel> Chunker::panels() const {
  std::vector<Panel> all;
  for (Index left = 0; left < width_; left += panel_width_) {
    all.push_back({.left = left, .width = std::min(panel_width_, width_ - left)});
  }
  return all;
}

Chunk Chunker::chunk_from(const Panel& panel, Index segment, Index position) const {
  const Index factor = inner_ * panel.width;
  const Index per_segment = (shares_factor_ ? 0 : factor) + 2 * panel.width + segment_lists;
  const Index per_position = inner_ + panel.width + position_lists;
  const Index room = budget_ - (shares_factor_ ? factor : 0);

  Chunk chunk{.panel = panel, .first_segment = segment, .first_position = position, .offsets = {0}};
  const Index stop = starts_segment(chunk) ? segments_.count() : segment + 1;
  for (Index next = segment + 1; next <= stop; ++next) {
    const Index positions = segments_.offsets[next] - position;
    if ((next - segment) * per_segment + positions * per_position > room) {
      break;
    }
    chunk.offsets.push_back(positions);
  }
  if (chunk.segment_count() == 0) {
    chunk.offsets.push_back((room - per_segment) / per_position);
  }
  return chunk;
}

bool Chunker::starts_segment(const Chunk& chunk) const {
  return chunk.first_position == segments_.offsets[chunk.first_segment];
}

bool Chunker::ends_segment(const Chunk& chunk) const {
  return chunk.first_position + chunk.positions() ==
         segments_.offsets[chunk.first_segment + chunk.segment_count()];
}

Index Chunker::long_sums_at_once() const {
  return std::max<Index>(1, budget_ * Index{sizeof(double)} / 2 / LongSums::cell_bytes);
}

}  // namespace kinplace::detail::cuda
