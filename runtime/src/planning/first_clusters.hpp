// Three kinds of cluster are made before any family is listed: a `together` group with no other
// constraints, a rank's entities that are pinned to the same node, and bundles of children in a
// family that is too large for one rank to list.
#pragma once

#include <optional>
#include <vector>

#include "planning/clusters.hpp"
#include "planning/task.hpp"

namespace kinplace::detail {

/// Returns the kind of each own entity. An entity in an `apart` group has a kind of its own.
[[nodiscard]] std::vector<std::int64_t> kinds_of(const BlockData& blocks);

/// Collective. Returns the clusters of the first level, if there are any. `is_spoken_for` gets the
/// entities whose link to their parent is that of another member of their bundle.
[[nodiscard]] std::optional<Clustering> join_entities(const PlanningTask& task, Vertices& vertices,
                                                      std::vector<bool>& is_spoken_for);

}  // namespace kinplace::detail
