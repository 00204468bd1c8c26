// Cuts a call into parts that fit the GPU's memory: panels of columns, and within each panel,
// chunks of consecutive positions.
#pragma once

#include <cstddef>
#include <vector>

#include "backend.hpp"

namespace kinplace::detail::cuda {

/// `width` columns of the result, from `left`.
struct Panel {
  Index left = 0;
  Index width = 0;
};

/// Either whole segments, or a part of one that is too large to fit alone.
struct Chunk {
  Panel panel{};
  Index first_segment = 0;
  Index first_position = 0;
  /// Of its segments, counted from `first_position`.
  std::vector<Index> offsets{};

  [[nodiscard]] Index segment_count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Index positions() const { return offsets.back(); }
};

class Chunker {
 public:
  /// Throws DeviceError if not even one row and one column of a factor fit.
  Chunker(const SegmentRows& rows, std::size_t free_bytes);

  [[nodiscard]] std::vector<Panel> panels() const;

  /// Calls `visit` with each chunk of a panel, in order.
  template <class Visit>
  void for_each_chunk(const Panel& panel, Visit visit) const {
    for (Index segment = 0, position = 0; segment < segments_.count();) {
      const Chunk chunk = chunk_from(panel, segment, position);
      visit(chunk);
      position += chunk.positions();
      if (ends_segment(chunk)) {
        segment += chunk.segment_count();
      }
    }
  }

  [[nodiscard]] bool starts_segment(const Chunk& chunk) const;
  [[nodiscard]] bool ends_segment(const Chunk& chunk) const;

  /// How many long sums fit beside a chunk.
  [[nodiscard]] Index long_sums_at_once() const;

 private:
  [[nodiscard]] Chunk chunk_from(const Panel& panel, Index segment, Index position) const;

  Segments segments_;
  Index width_;
  Index inner_;
  bool shares_factor_;
  Index budget_;  ///< For a chunk, in doubles.
  Index panel_width_ = 0;
};

}  // namespace kinplace::detail::cuda
