// Several multilevel runs in parallel, and then generations in which the best are combined with
// others (Sanders and Schulz, "Distributed Evolutionary Graph Partitioning").
#pragma once

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// Returns the best assignment that it finds. `seed` joins the runs unless it is empty.
[[nodiscard]] Candidate evolve(const Hypergraph& graph, const Goal& goal, Candidate seed,
                               const Preset& preset, Random& random);

}  // namespace kinplace::detail
