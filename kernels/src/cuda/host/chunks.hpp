// Cuts a call into parts that fit the GPU's memory: panels of columns, and within each panel,
// chunks of consecutive positions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include <kinplace/kernels/segments.hpp>

namespace kinplace::detail::cuda {

/// A chunk of this size saturates the bus, yet is small enough for a call to have several.
inline constexpr Index streamed_chunk_bytes = Index{32} << 20;

/// A range of `width` columns of the result, starting at column `left`.
struct Panel {
  Index left = 0;
  Index width = 0;
};

/// The work of one pipeline step: whole segments, or a part of one that is too large to fit.
struct Chunk {
  Panel panel{};
  Index first_segment = 0;
  Index first_position = 0;
  Index positions = 0;
  /// The caller's offsets of its segments. This is empty if it has one segment, or part of one.
  std::span<const Index> offsets{};
  /// The row at each of its positions, if the caller lists them.
  std::span<const std::int32_t> rows{};
  bool is_whole = true;
  bool ends_segment = true;
  bool ends_panel = true;

  [[nodiscard]] Index segment_count() const {
    return offsets.empty() ? 1 : std::ssize(offsets) - 1;
  }
  /// Returns a segment's first position. Segments and positions count from the chunk's start.
  [[nodiscard]] Index start(Index segment) const {
    return offsets.empty() ? segment * positions : offsets[segment] - first_position;
  }
  [[nodiscard]] Index size(Index segment) const { return start(segment + 1) - start(segment); }
};

/// An amount of device memory, in bytes, as a linear function of the panel width.
struct Cost {
  Index fixed = 0;
  Index per_column = 0;

  [[nodiscard]] Index at(Index width) const { return fixed + per_column * width; }
};

struct Demand {
  Cost position{};
  Cost segment{};
  /// The memory that all chunks of a panel share.
  Cost shared{};
  /// Whether operands are copied from the host, so that small chunks gain by overlapping.
  bool is_streamed = false;
  /// Panels may be narrowed down to this width if that keeps segments in one chunk.
  Index narrowest = 0;
  Index widest = 0;
};

/// How a call divides the free device memory.
struct Budget {
  explicit Budget(std::size_t free_bytes);

  /// The bytes for each stream's chunk. The same amount again is set aside for long accumulators.
  Index chunk;
  Index shared;
};

class Chunker {
 public:
  /// Calls `free_bytes` only if the call is large. Throws DeviceError if not even one position of
  /// one column fits.
  Chunker(const Segments& segments, Index width, const Demand& demand,
          const std::function<std::size_t()>& free_bytes);

  /// Calls `visit` with each chunk, panel after panel.
  void for_each(const std::function<void(const Chunk&)>& visit) const;

  [[nodiscard]] Index spare_bytes() const { return budget_.chunk; }

 private:
  [[nodiscard]] Index choose_panel_width() const;
  [[nodiscard]] Index preferred_bytes() const;
  [[nodiscard]] Chunk chunk_from(const Panel& panel, Index segment, Index position) const;

  Segments segments_;
  Index width_;
  Demand demand_;
  Budget budget_;
  Index panel_width_;
};

}  // namespace kinplace::detail::cuda
