#pragma once

#include "planner/core/goal.hpp"
#include "planner/trees/forest.hpp"

namespace kinplace::detail {

/// Cuts a spanning forest of `graph` bottom-up and packs the pieces, in near-linear time. The
/// result may miss the goal where vertices are heavy.
[[nodiscard]] Candidate cut_forest(const Hypergraph& graph, const Forest& forest, const Goal& goal);

}  // namespace kinplace::detail
