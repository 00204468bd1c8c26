// Depth-first branch and bound for tiny inputs. It places the most strongly connected vertices
// first, prunes by the cost so far and, without rules, skips interchangeable empty nodes. The time
// is exponential, so a budget of steps bounds it.
#pragma once

#include <cstdint>

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// The most vertices, and nodes, that `search_exactly` takes on.
inline constexpr Vertex most_exact_vertices = 32;

/// Returns an optimal assignment if `steps` are enough, and one no worse than `known` in any case.
[[nodiscard]] Candidate search_exactly(const Hypergraph& graph, const Goal& goal, Candidate known,
                                       std::int64_t steps);

}  // namespace kinplace::detail
