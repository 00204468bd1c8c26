#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "report/outline.hpp"

namespace kinplace::detail {

/// A box of the icicle. Every entity is in one cell of the kind `entity` or `rest`.
struct Cell {
  /// The page knows them by these letters.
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
  /// Without that of the cells below.
  Weight weight = 0;
  /// For an entity.
  EntityIndex entity = 0;
  /// For a rest or a chain: how many entities it is made of.
  EntityIndex members = 0;
  /// For a rest: how many nodes they are on.
  NodeId nodes = 0;
};

/// The cells in depth-first order. The `detail` vertices with the greatest share of the weight or
/// of the entities get cells of their own, and so do `wanted`.
[[nodiscard]] std::vector<Cell> icicle_cells(const Outline& outline, const HierarchyData& data,
                                             const Plan& plan, std::span<const EntityIndex> wanted,
                                             std::size_t detail);

}  // namespace kinplace::detail
