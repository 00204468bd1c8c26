// Lays out an icicle chart, which draws each entity as a rectangle below its parent. To bound its
// size, only the largest subtrees get cells of their own. The other entities are summed into "rest"
// cells, by their nearest drawn ancestor and their node.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "report/outline.hpp"

namespace kinplace::detail {

/// A rectangle of the icicle chart. Every entity is in one cell of the kind `entity` or `rest`.
struct Cell {
  /// The page's script identifies the kinds by these letters.
  enum class Kind : char {
    top = 't',
    entity = 'e',
    chain = 'c',
    rest = 'r',  ///< Descendants of the cell above that are too small for cells of their own.
  };
  static constexpr NodeId no_single_node = -1;

  Kind kind = Kind::top;
  std::int32_t depth = 0;
  NodeId node = no_single_node;
  /// The cell's own weight, without that of the cells below it.
  Weight weight = 0;
  /// The entity that a cell of the kind `entity` shows.
  EntityIndex entity = 0;
  /// The number of entities in a `rest` or `chain` cell.
  EntityIndex members = 0;
  /// The number of nodes that the entities of a `rest` cell are on.
  NodeId nodes = 0;
};

/// Returns the chart's cells in depth-first order. The entities in `wanted`, and the `detail`
/// vertices with the greatest share of the weight or of the entities, get cells of their own.
[[nodiscard]] std::vector<Cell> icicle_cells(const Outline& outline, const HierarchyData& data,
                                             const Plan& plan, std::span<const EntityIndex> wanted,
                                             std::size_t detail);

}  // namespace kinplace::detail
