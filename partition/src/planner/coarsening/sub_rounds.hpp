#pragma once

#include <cstdint>

#include "partition/scramble.hpp"
#include "planner/core/parallel.hpp"

namespace kinplace::detail {

/// A random order for synchronous label propagation. Each run of 16 consecutive vertices gives one
/// vertex to each of 16 sub-rounds. The vertices of a sub-round choose in parallel, and are seldom
/// neighbours. They ascend, so memory is read in order.
class SubRounds {
 public:
  static constexpr std::int32_t count = 16;

  /// Covers the vertices from `begin`, a multiple of `count`, to `end`. Each parallel task takes
  /// `chunk` / 4 runs.
  SubRounds(std::int32_t begin, std::int32_t end, std::int32_t chunk, std::uint64_t salt)
      : begin_(begin), end_(end), chunk_(chunk / 4), salt_(salt) {}

  /// Calls work(vertices, items) in parallel for ranges of the sub-round's vertices, and returns
  /// the items that it appends. `vertices` is a function that calls its argument for each vertex.
  template <class Item, class Work>
  [[nodiscard]] Buffer<Item> collect(std::int32_t sub_round, const Work& work) const {
    const auto each = [&](std::int32_t first, std::int32_t last, Buffer<Item>& items) {
      items.reserve(last - first);
      const auto vertices = [&](const auto& visit) {
        for (std::int32_t run = first; run < last; ++run) {
          const std::int32_t start = begin_ + run * count;
          const auto offset = static_cast<std::int32_t>(
              (scramble(salt_ + start) + std::uint64_t{7} * sub_round) % count);
          if (offset < end_ - start) {
            visit(start + offset);
          }
        }
      };
      work(vertices, items);
    };
    return detail::collect<Item>(count_chunks(end_ - begin_, count), chunk_, each);
  }

 private:
  std::int32_t begin_;
  std::int32_t end_;
  std::int32_t chunk_;
  std::uint64_t salt_;
};

}  // namespace kinplace::detail
