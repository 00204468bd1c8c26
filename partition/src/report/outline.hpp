#pragma once

#include <cstdint>
#include <vector>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// A shallow spanning tree of a hierarchy, for drawing. Each entity appears once, under its parent
/// that is nearest to a root. A long path is folded: its entities become the children of an added
/// chain vertex, and each keeps its other descendants.
struct Outline {
  /// Vertices are numbered with the entities first, then the root `top`, then the chains.
  using Vertex = std::int32_t;

  Vertex top = 0;
  /// All vertices, with parents before children and the members of a chain from first to last.
  std::vector<Vertex> order;
  /// The parent of each vertex. `top` is its own parent.
  std::vector<Vertex> parent;
  /// The number and the total weight of the entities in each vertex's subtree.
  std::vector<EntityIndex> count;
  std::vector<Weight> weight;

  [[nodiscard]] bool is_entity(Vertex vertex) const { return vertex < top; }
  [[nodiscard]] bool is_chain(Vertex vertex) const { return vertex > top; }
};

[[nodiscard]] Outline outline_of(const HierarchyData& data);

}  // namespace kinplace::detail
