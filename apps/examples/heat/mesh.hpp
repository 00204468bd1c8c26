#pragma once

#include <array>
#include <vector>

#include <kinplace/runtime.hpp>

#include "square.hpp"

namespace heat {

inline constexpr int patch_side = 16;
inline constexpr int patch_cells = patch_side * patch_side;

/// The mean temperatures of one leaf's cells, row after row.
using Patch = std::array<double, patch_cells>;

/// What lies beyond one side of a leaf. Leaves that share a side differ by one level at most.
struct Beyond {
  enum Kind { wall, coarser, equal, finer };

  Kind kind = wall;
  /// The rows of the neighbours along each half of the side. They differ only if they are finer.
  std::array<int, 2> rows{};
};

struct Leaf {
  int row = 0;
  Square square{};
  std::array<Beyond, 4> beyond{};
};

/// One rank's part of the quadtree. Every square is an entity with a link to its parent. A leaf
/// also has links to its neighbours, in the order of `sides`.
struct Mesh {
  kinplace::Distribution tree;
  /// A patch for each entity. Only those of leaves are used.
  std::vector<Patch> patches;
  std::vector<Leaf> leaves;

  /// Starts with all temperatures at 0.
  explicit Mesh(kinplace::Distribution squares);

  /// Collective. Migrates the patches and finds the leaves after `tree` changed or was rebalanced.
  void follow(const kinplace::Migration& migration);
};

/// Appends the links of a leaf whose neighbours have the given level on each side.
void link_to_neighbours(const Square& leaf, const std::array<int, 4>& levels,
                        std::vector<kinplace::Link>& links);

}  // namespace heat
