#pragma once

#include <kinplace/partition/plan.hpp>

#include "planner/core/families.hpp"
#include "planner/search/preset.hpp"

namespace kinplace::detail {

/// What to minimise, and how hard.
struct Search {
  Objective objective;
  Preset preset;
  Random random;
};

/// A node for every vertex, with no regard to the cost between hosts. It may break rules that are
/// hard to meet.
[[nodiscard]] Assignment place_on_nodes(const Families& families, Goal goal, const Search& search);

}  // namespace kinplace::detail
