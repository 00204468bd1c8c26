#pragma once

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// What the cost of a hypergraph measures.
enum class Measure {
  splits,              ///< A net for the children of each family.
  traffic,             ///< A net for the children of each family with their parent.
  splits_then_strays,  ///< Both nets, weighted so that a split outweighs all strays.
};

/// The hypergraph with a vertex for each label of `entities`. An entity that is left out has a
/// node to itself, so it adds the same to the cost of every assignment.
[[nodiscard]] Hypergraph objective_graph(const HierarchyData& data, const Labels& entities,
                                         Measure measure);

}  // namespace kinplace::detail
