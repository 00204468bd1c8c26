#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "planning/first_level.hpp"

namespace kinplace::detail {

/// A level, and how it came from the one before.
struct Stage {
  Level level;
  std::optional<Clustering> clustering;
  /// The largest size that a cluster may have, as a fraction of the whole hierarchy.
  float grain = 0;
  /// Whether a balanced plan leaves nothing to refine here. That holds for a level whose leaves
  /// were peeled, and for a core that was planned whole.
  bool is_settled = false;
};

/// The levels of a hierarchy.
struct LevelStack {
  /// Collective. Coarsens until the core is small enough, or will shrink no more.
  explicit LevelStack(const PlanningTask& task);

  /// From the finest to the core.
  std::deque<Stage> stages;
  KindExamples examples;
  /// The sum of each column of the vertices.
  std::vector<Weight> totals;
  /// The number of vertices that coarsening aims at.
  Index core_size = 0;
};

}  // namespace kinplace::detail
