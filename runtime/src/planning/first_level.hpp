// Turns the blocks of a hierarchy into the finest level. Its vertices are the entities, but for the
// clusters of first_clusters.hpp.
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

}  // namespace kinplace::detail
