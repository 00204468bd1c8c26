#include "mesh.hpp"

#include <utility>

namespace heat {
namespace {

Square square_in_row(const kinplace::Distribution& tree, int row) {
  const auto own = std::ssize(tree.entities());
  return Square::of(row < own ? tree.entities()[row] : tree.ghosts()[row - own]);
}

/// Builds a Leaf from the links that link_to_neighbours() made, with local rows in place of ids.
Leaf leaf_in_row(const kinplace::Distribution& tree, int row) {
  const kinplace::Segments neighbours = tree.neighbours();
  kinplace::Index link = neighbours.offsets[row];
  const auto next_row = [&] { return static_cast<int>(neighbours.row(link++)); };
  Leaf leaf{row, square_in_row(tree, row)};
  for (const Side side : sides) {
    if (leaf.square.has_wall(side)) {
      continue;
    }
    const int first = next_row();
    const int level = square_in_row(tree, first).level;
    if (level > leaf.square.level) {
      leaf.beyond[side] = {Beyond::finer, {first, next_row()}};
    } else {
      leaf.beyond[side] = {level < leaf.square.level ? Beyond::coarser : Beyond::equal,
                           {first, first}};
    }
  }
  return leaf;
}

std::vector<Leaf> find_leaves(const kinplace::Distribution& tree) {
  std::vector<bool> is_parent(tree.entities().size());
  for (const int row : tree.parent_rows()) {
    is_parent[row] = true;
  }
  std::vector<Leaf> leaves;
  for (int row = 0; row < std::ssize(is_parent); ++row) {
    if (!is_parent[row]) {
      leaves.push_back(leaf_in_row(tree, row));
    }
  }
  return leaves;
}

}  // namespace

Mesh::Mesh(kinplace::Distribution squares)
    : tree(std::move(squares)), patches(tree.entities().size()), leaves(find_leaves(tree)) {}

void Mesh::follow(const kinplace::Migration& migration) {
  patches = migration.migrate(patches);
  leaves = find_leaves(tree);
}

void link_to_neighbours(const Square& leaf, const std::array<int, 4>& levels,
                        std::vector<kinplace::Link>& links) {
  for (const Side side : sides) {
    if (leaf.has_wall(side)) {
      continue;
    }
    const Square next = leaf.beyond(side);
    if (levels[side] > leaf.level) {
      links.push_back({leaf.id(), next.child_on(opposite(side), 0).id()});
      links.push_back({leaf.id(), next.child_on(opposite(side), 1).id()});
    } else {
      links.push_back({leaf.id(), (levels[side] < leaf.level ? next.parent() : next).id()});
    }
  }
}

}  // namespace heat
