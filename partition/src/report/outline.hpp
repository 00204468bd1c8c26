#pragma once

#include <cstdint>
#include <vector>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// A hierarchy as one shallow tree that holds every entity once. An entity stands under the parent
/// that is nearest to a root. A long line of descent is folded: its members stand side by side
/// under a vertex for the chain, each with its other descendants.
struct Outline {
  /// The entities, then the top, then the chains.
  using Vertex = std::int32_t;

  Vertex top = 0;
  /// Parents before children, and the members of a chain from first to last.
  std::vector<Vertex> order;
  /// By vertex. The top is its own parent.
  std::vector<Vertex> parent;
  /// By vertex: the entities at and below it, and their weight.
  std::vector<EntityIndex> count;
  std::vector<Weight> weight;

  [[nodiscard]] bool is_entity(Vertex vertex) const { return vertex < top; }
  [[nodiscard]] bool is_chain(Vertex vertex) const { return vertex > top; }
};

[[nodiscard]] Outline outline_of(const HierarchyData& data);

}  // namespace kinplace::detail
