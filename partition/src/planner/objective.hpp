#pragma once

#include <kinplace/partition/plan.hpp>

#include "planner/core/families.hpp"

namespace kinplace::detail {

/// What the cost of a hypergraph measures.
enum class Measure {
  splits,              ///< A net for the children of each family.
  traffic,             ///< A net for the children of each family with their parent.
  splits_then_strays,  ///< Both nets, weighted so that a split outweighs all strays.
};

/// What an objective minimises first.
[[nodiscard]] inline Measure first_measure(Objective objective) {
  return objective == Objective::traffic ? Measure::traffic : Measure::splits;
}

[[nodiscard]] Hypergraph objective_graph(const Families& families, Measure measure);

/// Whether Measure::splits_then_strays has to round the families' weights to fit its costs.
[[nodiscard]] bool is_ranking_rounded(const Families& families);

/// The hypergraph of traffic with a vertex for each of `pieces`, which label the vertices.
[[nodiscard]] Hypergraph traffic_between(const Families& families, const Labels& pieces);

}  // namespace kinplace::detail
