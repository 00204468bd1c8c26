#pragma once

#include <optional>

#include <kinplace/partition/plan.hpp>

namespace kinplace::app {

/// Turns a reduction over subtrees into one over children, for a hierarchy in which two paths may
/// lead to one descendant. After the given entities comes a new one for each parent, in their
/// order. It lies on that parent's node, and its children are the parent and each of its
/// descendants, once.
struct Descendants {
  Hierarchy hierarchy;
  Plan plan;
};

/// Returns nothing for a forest, which Distribution::reduce_subtrees takes as it is. Throws
/// InputError if there are too many pairs of parent and descendant.
[[nodiscard]] std::optional<Descendants> list_descendants(const Hierarchy& hierarchy,
                                                          const Plan& plan);

}  // namespace kinplace::app
