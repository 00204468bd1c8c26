// The geometry of a quadtree over the unit square. An id says where its square lies, so no rank
// needs a table of the tree.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <kinplace/runtime.hpp>

namespace heat {

enum Side { west, east, south, north };
inline constexpr std::array sides{west, east, south, north};

constexpr Side opposite(Side side) {
  return static_cast<Side>(side ^ 1);
}

/// Returns the axis that crosses this side: 0 for x and 1 for y.
constexpr int across(Side side) {
  return side / 2;
}

constexpr int along(Side side) {
  return 1 - across(side);
}

/// Returns 0 for the side at the low end of its axis, and 1 for the side at the high end.
constexpr int end_of(Side side) {
  return side % 2;
}

struct Square {
  int level = 0;
  /// The square's column and row among the squares of its level.
  std::array<int, 2> at{};

  /// Returns the id, whose bits are a leading one, then the row, then the column.
  [[nodiscard]] kinplace::EntityId id() const {
    return (((kinplace::EntityId{1} << level) + at[1]) << level) + at[0];
  }

  [[nodiscard]] static Square of(kinplace::EntityId id) {
    const int level = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(id))) / 2;
    const int mask = (1 << level) - 1;
    return {level, {static_cast<int>(id & mask), static_cast<int>((id >> level) & mask)}};
  }

  [[nodiscard]] double width() const { return 1.0 / (1 << level); }
  [[nodiscard]] double start(int axis) const { return at[axis] * width(); }

  [[nodiscard]] Square parent() const { return {level - 1, {at[0] / 2, at[1] / 2}}; }
  /// Returns which half of its parent the square lies in on that axis, 0 or 1.
  [[nodiscard]] int half(int axis) const { return at[axis] % 2; }
  [[nodiscard]] bool shares_with_parent(Side side) const {
    return half(across(side)) == end_of(side);
  }

  [[nodiscard]] Square child(int half_x, int half_y) const {
    return {level + 1, {2 * at[0] + half_x, 2 * at[1] + half_y}};
  }

  /// Returns the first or second of the two children that lie along `side`.
  [[nodiscard]] Square child_on(Side side, int which) const {
    return across(side) == 0 ? child(end_of(side), which) : child(which, end_of(side));
  }

  [[nodiscard]] bool has_wall(Side side) const {
    return at[across(side)] == end_of(side) * ((1 << level) - 1);
  }

  /// Returns the adjacent square of the same size. `side` must not be a wall.
  [[nodiscard]] Square beyond(Side side) const {
    Square next = *this;
    next.at[across(side)] += 2 * end_of(side) - 1;
    return next;
  }
};

}  // namespace heat
