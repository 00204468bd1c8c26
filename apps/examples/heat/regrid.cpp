#include "regrid.hpp"

#include <algorithm>

namespace heat {
namespace {

constexpr int half_side = patch_side / 2;

/// What this rank passes to Distribution::change, and the patches of the added leaves.
struct Edits {
  std::vector<kinplace::EntityId> removed;
  std::vector<kinplace::EntityId> added;
  std::vector<Patch> added_patches;
  std::vector<kinplace::Link> parent_links;
  std::vector<kinplace::Link> neighbour_links;
};

/// Returns the cell of the parent's patch that covers the cell (x, y) of `child`.
std::array<int, 2> cell_in_parent(const Square& child, int x, int y) {
  return {child.half(0) * half_side + x / 2, child.half(1) * half_side + y / 2};
}

/// Returns the child's patch by linear interpolation, which preserves each parent cell's mean.
Patch refined(const Patch& parent, const Square& child) {
  const auto slope = [&](std::array<int, 2> cell, int axis) {
    auto low = cell;
    auto high = cell;
    low[axis] = std::max(cell[axis] - 1, 0);
    high[axis] = std::min(cell[axis] + 1, patch_side - 1);
    return (parent[high[1] * patch_side + high[0]] - parent[low[1] * patch_side + low[0]]) /
           (high[axis] - low[axis]);
  };
  constexpr std::array offset{-0.25, 0.25};
  Patch patch;
  for (int y = 0; y < patch_side; ++y) {
    for (int x = 0; x < patch_side; ++x) {
      const auto cell = cell_in_parent(child, x, y);
      patch[y * patch_side + x] = parent[cell[1] * patch_side + cell[0]] +
                                  offset[x % 2] * slope(cell, 0) + offset[y % 2] * slope(cell, 1);
    }
  }
  return patch;
}

/// Averages a child's cells in groups of four, and adds them to its quarter of the parent's patch.
void add_coarsened(const Patch& patch, const Square& child, double* parent) {
  for (int y = 0; y < patch_side; ++y) {
    for (int x = 0; x < patch_side; ++x) {
      const auto cell = cell_in_parent(child, x, y);
      parent[cell[1] * patch_side + cell[0]] += patch[y * patch_side + x] / 4;
    }
  }
}

/// Returns the next level of the neighbour along one half of a side.
int level_beyond(const Leaf& leaf, Side side, int half, const std::vector<double>& next) {
  const Beyond& beyond = leaf.beyond[side];
  return beyond.kind == Beyond::wall ? 0 : static_cast<int>(next[beyond.rows[half]]);
}

void keep(const Leaf& leaf, const std::vector<double>& next, Edits& edits) {
  std::array<int, 4> levels{};
  for (const Side side : sides) {
    levels[side] = level_beyond(leaf, side, 0, next);
  }
  link_to_neighbours(leaf.square, levels, edits.neighbour_links);
}

void split(const Leaf& leaf, const Patch& patch, const std::vector<double>& next, Edits& edits) {
  const kinplace::EntityId id = leaf.square.id();
  edits.neighbour_links.push_back({id, id});  // clears its links: a parent needs no ghosts
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Square child = leaf.square.child(quarter % 2, quarter / 2);
    edits.added.push_back(child.id());
    edits.added_patches.push_back(refined(patch, child));
    edits.parent_links.push_back({child.id(), id});
    std::array<int, 4> levels{};
    for (const Side side : sides) {
      levels[side] = child.shares_with_parent(side)
                         ? level_beyond(leaf, side, child.half(along(side)), next)
                         : child.level;
    }
    link_to_neighbours(child, levels, edits.neighbour_links);
  }
}

/// Collective. Merges siblings, sending the parent their coarsened patch, the neighbours' levels
/// and their count. Each child fills its own part of a row of zeros, and a sum joins the parts.
void merge(Mesh& mesh, const std::vector<double>& next, Edits& edits) {
  constexpr int levels_column = patch_cells;
  constexpr int count_column = levels_column + 4;
  constexpr int columns = count_column + 1;
  std::vector<double> part_values(mesh.tree.entities().size() * columns);
  const auto parts = kinplace::row_major(part_values, std::ssize(mesh.tree.entities()), columns);
  for (const Leaf& leaf : mesh.leaves) {
    if (next[leaf.row] < leaf.square.level) {
      edits.removed.push_back(leaf.square.id());
      add_coarsened(mesh.patches[leaf.row], leaf.square, &parts(leaf.row, 0));
      for (const Side side : sides) {
        if (leaf.square.shares_with_parent(side) && leaf.square.half(along(side)) == 0) {
          parts(leaf.row, levels_column + int{side}) = level_beyond(leaf, side, 0, next);
        }
      }
      parts(leaf.row, count_column) = 1;
    }
  }

  std::vector<double> whole_values(mesh.tree.parents().size() * columns);
  const auto wholes = kinplace::row_major(whole_values, std::ssize(mesh.tree.parents()), columns);
  mesh.tree.reduce_to_parents(parts, wholes, kinplace::Op::sum);
  for (int i = 0; i < wholes.rows(); ++i) {
    if (wholes(i, count_column) > 0) {
      std::copy_n(&wholes(i, 0), patch_cells, mesh.patches[mesh.tree.parent_rows()[i]].begin());
      std::array<int, 4> levels{};
      std::copy_n(&wholes(i, levels_column), 4, levels.begin());
      link_to_neighbours(Square::of(mesh.tree.parents()[i]), levels, edits.neighbour_links);
    }
  }
}

}  // namespace

void regrid(Mesh& mesh, const std::vector<double>& next_levels) {
  Edits edits;
  merge(mesh, next_levels, edits);
  for (const Leaf& leaf : mesh.leaves) {
    if (next_levels[leaf.row] > leaf.square.level) {
      split(leaf, mesh.patches[leaf.row], next_levels, edits);
    } else if (next_levels[leaf.row] == leaf.square.level) {
      keep(leaf, next_levels, edits);
    }
  }
  mesh.follow(mesh.tree.change({.removed = edits.removed,
                                .added = edits.added,
                                .parent_links = edits.parent_links,
                                .neighbour_links = edits.neighbour_links}));
  // Added entities come last.
  std::ranges::copy_backward(edits.added_patches, mesh.patches.end());
}

}  // namespace heat
