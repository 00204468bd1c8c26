// Builds the hierarchy of a multilevel cycle. Each level contracts the clusters that peeling or
// heavy-edge clustering finds on the level before it, in time linear in that level's pins.
#pragma once

#include <deque>
#include <vector>

#include "planner/coarsening/clustering.hpp"

namespace kinplace::detail {

struct Coarsening {
  /// The limits of the coarsest level.
  ClusterLimits limits;
  /// The most by which a level is smaller than the one before it.
  double shrinkage = 2.5;
  /// Whether levels are made by peeling for as long as that shrinks them well.
  bool peels = false;
};

/// A hypergraph and ever coarser contractions of it, as a stack.
class Levels {
 public:
  /// Contracts until about `limits.count` vertices are left or no more can join. Unless `regions`
  /// is empty, no cluster spans two regions.
  Levels(const Hypergraph& finest, std::vector<std::int32_t> regions, const Coarsening& coarsening,
         Random& random);

  [[nodiscard]] const Hypergraph& coarsest() const {
    return levels_.empty() ? finest_ : levels_.back().graph;
  }
  [[nodiscard]] bool at_finest() const { return levels_.empty(); }

  /// Carries an assignment of the finest level, which splits no region, to the coarsest.
  [[nodiscard]] Assignment condense(Assignment node_of) const;
  /// Drops the coarsest level, and carries its assignment to the next.
  [[nodiscard]] Assignment uncoarsen(const Assignment& node_of);

 private:
  struct Level {
    Labels clusters;  ///< The cluster of each vertex of the next finer level.
    Hypergraph graph;
  };

  const Hypergraph& finest_;
  std::deque<Level> levels_;
};

}  // namespace kinplace::detail
