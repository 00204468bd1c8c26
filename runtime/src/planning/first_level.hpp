// Turns the blocks of a hierarchy into the finest level. Its vertices are the entities, but for
// three kinds of cluster that are made at once: a `together` group with no other constraints, a
// rank's entities that are pinned to the same node, and bundles of children in a family that is too
// large for one rank to list.
#pragma once

#include <optional>

#include "planning/clusters.hpp"
#include "planning/task.hpp"

namespace kinplace::detail {

/// An own entity of each kind, whose constraints stand for those of all vertices of that kind.
struct KindExamples {
  std::vector<std::int64_t> kinds{};
  std::vector<EntityIndex> entities{};
};

struct FirstLevel {
  Level level;
  /// The vertex of each entity, unless all are vertices of their own.
  std::optional<Clustering> clustering;
  KindExamples examples;
};

/// Collective.
[[nodiscard]] FirstLevel make_first_level(const PlanningTask& task);

/// Returns the size of each own vertex, which is the mean of its fractions of the `totals`.
[[nodiscard]] std::vector<float> sizes_of(const Vertices& vertices, std::span<const Weight> totals);

/// Collective. Returns the sum over all ranks of each column that adds up, and 0 for the others.
[[nodiscard]] std::vector<Weight> totals_of(const Communicator& comm, const Vertices& vertices);

}  // namespace kinplace::detail
