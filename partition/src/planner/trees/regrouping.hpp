#pragma once

#include <optional>

#include "planner/core/families.hpp"

namespace kinplace::detail {

/// Deals the children of each family that is too heavy for a node anew among its `pieces`, with no
/// change in splits. The spare room of those nodes goes beside the children with the lightest
/// subtrees, so that these need not stray. `siblings` is the hypergraph of splits. Empty where no
/// family can be dealt anew.
[[nodiscard]] std::optional<Labels> regroup_split_families(const Families& families,
                                                           const Hypergraph& siblings,
                                                           const Labels& pieces, Weight limit);

}  // namespace kinplace::detail
