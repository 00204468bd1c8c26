// Cuts a call into parts that fit the GPU's memory: panels of columns, and within each panel,
// chunks of consecutive positions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include <kinplace/kernels/segments.hpp>

namespace kinplace::detail::cuda {

/// Large enough for the bus to reach its speed, and small enough for a call to have several.
inline constexpr Index streamed_chunk_bytes = Index{32} << 20;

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
  Index positions = 0;
  /// Of its segments, as the caller counts them. Empty where it has one segment, or a part.
  std::span<const Index> offsets{};
  /// The row at each of its positions, if the caller lists them.
  std::span<const std::int32_t> rows{};
  bool is_whole = true;
  bool ends_segment = true;
  bool ends_panel = true;

  [[nodiscard]] Index segment_count() const {
    return offsets.empty() ? 1 : std::ssize(offsets) - 1;
  }
  /// Where a segment starts, with both counted from the chunk's first.
  [[nodiscard]] Index start(Index segment) const {
    return offsets.empty() ? segment * positions : offsets[segment] - first_position;
  }
  [[nodiscard]] Index size(Index segment) const { return start(segment + 1) - start(segment); }
};

/// Bytes on the card.
struct Cost {
  Index fixed = 0;
  Index per_column = 0;

  [[nodiscard]] Index at(Index width) const { return fixed + per_column * width; }
};

struct Demand {
  Cost position{};
  Cost segment{};
  /// For what all chunks of a panel use.
  Cost shared{};
  /// Whether operands are copied, so that small chunks gain by overlapping.
  bool is_streamed = false;
  /// Panels are made as narrow as this if that keeps segments whole.
  Index narrowest = 0;
  Index widest = 0;
};

/// How a call divides the free memory.
struct Budget {
  explicit Budget(std::size_t free_bytes);

  /// For each stream's chunk, and once more for long sums.
  Index chunk;
  Index shared;
};

class Chunker {
 public:
  /// Asks for the free memory only if it could matter. Throws DeviceError if not even one position
  /// and one column fit.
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
