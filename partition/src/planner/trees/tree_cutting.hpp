// Partitions a forest by Kundu and Misra's bottom-up cutting, in which siblings leave together at
// the price of one net (Kanne and Moerkotte). The pieces are packed by best fit, and split where
// they fit nowhere. The best of four sweeps with different targets wins. Each is near-linear.
#pragma once

#include "planner/core/goal.hpp"
#include "planner/trees/forest.hpp"

namespace kinplace::detail {

/// Partitions `graph` by its spanning forest. The result may miss the goal where vertices are
/// heavy.
[[nodiscard]] Candidate cut_forest(const Hypergraph& graph, const Forest& forest, const Goal& goal);

}  // namespace kinplace::detail
