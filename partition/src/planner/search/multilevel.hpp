#pragma once

#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// A V-cycle from `better` in which no cluster crosses a cut of either parent, so that refinement
/// can swap in whole regions of `other` (Sanders and Schulz's combine operator).
[[nodiscard]] Candidate combine(const Hypergraph& graph, const Goal& goal, const Candidate& better,
                                const Candidate& other, Refinement refinement, Random& random);

/// The best of several multilevel runs and of their combinations. `seed` joins them unless it is
/// empty.
[[nodiscard]] Candidate evolve(const Hypergraph& graph, const Goal& goal, Candidate seed,
                               const Preset& preset, Random& random);

}  // namespace kinplace::detail
