// Lowers strays without changing splits. The children of a family that is too heavy for a node are
// redistributed among its pieces by next fit. Spare room goes beside the children with the lightest
// subtrees, so that these need not stray. It takes near-linear time.
#pragma once

#include <optional>

#include "planner/core/families.hpp"

namespace kinplace::detail {

/// Returns `pieces` with the heavy families regrouped, or nothing if no family can be regrouped.
/// `siblings` is the hypergraph of Measure::splits.
[[nodiscard]] std::optional<Labels> regroup_split_families(const Families& families,
                                                           const Hypergraph& siblings,
                                                           const Labels& pieces, Weight limit);

}  // namespace kinplace::detail
