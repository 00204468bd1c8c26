#include "cuda/host/chunks.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::detail::cuda {
namespace {

constexpr Index resident_chunk_bytes = Index{512} << 20;

/// The most segments in a chunk, which the host prepares while the GPU works on earlier chunks.
constexpr Index most_segments = Index{1} << 15;

/// A chunk of fewer rows would leave most of the GPU idle in a large product.
constexpr Index fewest_positions = 1024;

/// Small calls assume this much free memory, because asking for it would take longer than they do.
constexpr std::size_t assumed_free_bytes = std::size_t{256} << 10;

/// Returns how many times `each` fits in `room`.
Index fitting(Index room, Index each) {
  return each == 0 && room >= 0 ? std::numeric_limits<Index>::max()
                                : room / std::max<Index>(each, 1);
}

bool is_small(const Segments& segments, Index width, const Demand& demand) {
  const Index room = Budget(assumed_free_bytes).chunk / 4;
  return width <= room && demand.shared.at(width) <= room &&
         segments.count() <= fitting(room, demand.segment.at(width)) &&
         std::max<Index>(segments.positions(), 1) <= fitting(room, demand.position.at(width));
}

Index longest(const Segments& segments) {
  Index most = 0;
  for (Index segment = 0; segment < segments.count(); ++segment) {
    most = std::max(most, segments.size(segment));
  }
  return most;
}

}  // namespace

// A quarter stays free for the accumulators of split segments, cuBLAS, and other processes.
Budget::Budget(std::size_t free_bytes)
    : chunk(static_cast<Index>(free_bytes / 8)), shared(static_cast<Index>(free_bytes / 4)) {}

Chunker::Chunker(const Segments& segments, Index width, const Demand& demand,
                 const std::function<std::size_t()>& free_bytes)
    : segments_(segments),
      width_(width),
      demand_(demand),
      budget_(is_small(segments, width, demand) ? assumed_free_bytes : free_bytes()),
      panel_width_(choose_panel_width()) {}

Index Chunker::preferred_bytes() const {
  return std::min(budget_.chunk, demand_.is_streamed ? streamed_chunk_bytes : resident_chunk_bytes);
}

Index Chunker::choose_panel_width() const {
  const auto& [position, segment, shared, is_streamed, narrowest, widest] = demand_;
  const Index room = budget_.chunk - position.fixed - segment.fixed;
  const Index most = std::min(fitting(room, segment.per_column + position.per_column),
                              fitting(budget_.shared, shared.per_column));
  if (most < 1) {
    throw DeviceError("the GPU has too little free memory for one row, which takes " +
                      std::to_string(position.at(1) + segment.at(1) + shared.at(1)) +
                      " bytes; free some, or use the CPU");
  }
  // The width leaves room for at least four positions in half of a chunk.
  const Index roomy = fitting(room / 2, segment.per_column + 4 * position.per_column);
  const Index width = std::max<Index>(1, std::min({width_, widest, most, roomy}));
  if (width <= narrowest) {
    return width;
  }
  const Index rows = std::min(longest(segments_), preferred_bytes());
  const Index whole = fitting(preferred_bytes() - segment.fixed - rows * position.fixed,
                              segment.per_column + rows * position.per_column);
  return std::clamp(whole, narrowest, width);
}

void Chunker::for_each(const std::function<void(const Chunk&)>& visit) const {
  for (Index left = 0; left < width_; left += panel_width_) {
    const Panel panel{.left = left, .width = std::min(panel_width_, width_ - left)};
    for (Index segment = 0, position = 0; segment < segments_.count();) {
      Chunk chunk = chunk_from(panel, segment, position);
      if (!segments_.rows.empty()) {
        chunk.rows = segments_.rows.subspan(position, chunk.positions);
      }
      position += chunk.positions;
      segment += chunk.ends_segment ? chunk.segment_count() : 0;
      chunk.ends_panel = segment == segments_.count();
      visit(chunk);
    }
  }
}

Chunk Chunker::chunk_from(const Panel& panel, Index segment, Index position) const {
  const Index per_segment = demand_.segment.at(panel.width);
  const Index per_position = demand_.position.at(panel.width);
  const Index room =
      std::clamp(per_segment + fewest_positions * per_position, preferred_bytes(), budget_.chunk);
  const auto offsets = segments_.offsets.subspan(segment);
  const auto fits = [&](const Index& end) {
    return end - position <= fitting(room - (&end - offsets.data()) * per_segment, per_position) &&
           (&end - offsets.data()) * per_segment <= room;
  };
  const bool starts = position == offsets[0];
  const auto ends =
      offsets.subspan(1, starts ? std::min(most_segments, std::ssize(offsets) - 1) : 1);
  const Index count = std::partition_point(ends.begin(), ends.end(), fits) - ends.begin();

  Chunk chunk{.panel = panel, .first_segment = segment, .first_position = position};
  chunk.ends_segment = count > 0;
  chunk.is_whole = starts && chunk.ends_segment;
  chunk.positions = count > 0 ? offsets[count] - position : (room - per_segment) / per_position;
  if (count > 1) {
    chunk.offsets = offsets.first(count + 1);
  }
  return chunk;
}

}  // namespace kinplace::detail::cuda
