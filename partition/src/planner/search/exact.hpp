#pragma once

#include <cstdint>

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// The most vertices, and nodes, that `search_exactly` takes on.
inline constexpr Vertex most_exact_vertices = 32;

/// Branch and bound. Returns the best assignment there is if `steps` are enough, and one no worse
/// than `known` in any case.
[[nodiscard]] Candidate search_exactly(const Hypergraph& graph, const Goal& goal, Candidate known,
                                       std::int64_t steps);

}  // namespace kinplace::detail
