// Turns families into a hypergraph whose connectivity cost is the objective. A family becomes a net
// of its children, with or without their parent. To rank splits above strays it becomes both nets,
// with scaled weights. Building a hypergraph takes time linear in the links.
#pragma once

#include <kinplace/partition/plan.hpp>

#include "planner/core/families.hpp"

namespace kinplace::detail {

/// What the cost of a hypergraph measures.
enum class Measure {
  splits,   ///< Each family has a net of its children.
  traffic,  ///< Each family has a net of its children and their parent.
  /// Each family has both nets, weighted so that a split outweighs all strays.
  splits_then_strays,
};

/// Returns the measure that the objective minimises first.
[[nodiscard]] inline Measure first_measure(Objective objective) {
  return objective == Objective::traffic ? Measure::traffic : Measure::splits;
}

[[nodiscard]] Hypergraph objective_graph(const Families& families, Measure measure);

/// Tells whether Measure::splits_then_strays has to round the families' weights to avoid overflow.
[[nodiscard]] bool is_ranking_rounded(const Families& families);

/// Returns the hypergraph of traffic with a vertex for each of `pieces`, which label the vertices.
[[nodiscard]] Hypergraph traffic_between(const Families& families, const Labels& pieces);

}  // namespace kinplace::detail
