#include "levels.hpp"

#include <algorithm>

namespace heat {
namespace {

std::vector<double> wished_levels(const Mesh& mesh, const Source& source, const Levels& levels) {
  const auto is_too_coarse = [&](const Square& square) {
    constexpr double ring = 0.1;  // each ring of this width around the source is one level coarser
    const int rings = static_cast<int>(source.distance(square) / ring);
    return square.level < std::max(levels.coarsest, levels.finest - rings);
  };
  std::vector<double> next(mesh.tree.row_count());
  std::ranges::transform(mesh.tree.entities(), next.begin(),
                         [](kinplace::EntityId id) { return Square::of(id).level; });
  for (const Leaf& leaf : mesh.leaves) {
    if (is_too_coarse(leaf.square)) {
      ++next[leaf.row];
    } else if (leaf.square.level > 0 && !is_too_coarse(leaf.square.parent())) {
      --next[leaf.row];
    }
  }
  return next;
}

/// Collective. Returns, for each entity, the greatest of `next` among itself and its siblings.
std::vector<double> finest_of_siblings(kinplace::Distribution& tree,
                                       const std::vector<double>& next) {
  std::vector<double> of_parents(tree.parents().size());
  tree.reduce_to_parents(next, of_parents, kinplace::Op::max);
  std::vector<double> finest(tree.entities().size());
  tree.broadcast_to_children(of_parents, finest);
  return finest;
}

double least_level_allowed(const Leaf& leaf, const std::vector<double>& next,
                           double finest_sibling) {
  // Siblings merge all together, or not at all.
  double least = std::min<double>(finest_sibling, leaf.square.level);
  for (const Beyond& beyond : leaf.beyond) {
    if (beyond.kind != Beyond::wall) {
      least = std::max({least, next[beyond.rows[0]] - 1, next[beyond.rows[1]] - 1});
    }
  }
  return least;
}

}  // namespace

std::vector<double> choose_levels(Mesh& mesh, const Source& source, const Levels& levels) {
  std::vector<double> next = wished_levels(mesh, source, levels);
  kinplace::Halo halo(mesh.tree, next);
  // Levels only rise, and no more than they must, so the outcome is the same for any placement.
  for (;;) {
    halo.exchange();
    const std::vector<double> finest_sibling = finest_of_siblings(mesh.tree, next);
    std::vector<double> rises(mesh.tree.entities().size());
    for (const Leaf& leaf : mesh.leaves) {
      const double least = least_level_allowed(leaf, next, finest_sibling[leaf.row]);
      rises[leaf.row] = std::max(least - next[leaf.row], 0.0);
      next[leaf.row] += rises[leaf.row];
    }
    if (mesh.tree.total(rises, kinplace::Op::sum) == 0) {
      return next;
    }
  }
}

}  // namespace heat
