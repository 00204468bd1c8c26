// Gives a score its lower bound. Each connected component gets the greater of two bounds, from
// counting (census.hpp) and, where counting is loose, from packing trees (tree_packing.hpp). Both
// look at one weight alone, and the greatest result is taken. Other weights, constraints, least
// loads and connectedness only rule out plans, so the bound holds with them.
#pragma once

#include <cstdint>
#include <limits>

#include <kinplace/partition/score.hpp>

namespace kinplace::detail {

inline constexpr std::int64_t unlimited_steps = std::numeric_limits<std::int64_t>::max();
/// The steps for a report, which take a few seconds on one core.
inline constexpr std::int64_t report_steps = 200'000'000;

/// Sets `lower_bound`, `bound_is_loose` and `optimal` in the score of a balanced plan, whose other
/// members are set. It packs trees for about `most_steps` at most, and not at all if that is 0.
void score_lower_bound(const Hierarchy& hierarchy, const Machine& machine,
                       const PlanOptions& options, std::int64_t most_steps, Score& score);

}  // namespace kinplace::detail
