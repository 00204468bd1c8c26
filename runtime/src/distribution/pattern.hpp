#pragma once

#include <cstdint>
#include <vector>

#include "distribution/share.hpp"

namespace kinplace::detail {

/// The communication pattern from children to parents. A family that lies wholly on its parent's
/// rank is reduced locally. For any other, each rank with children sends one partial result to the
/// parent's rank, which merges them. That rank sends its own partial result to itself.
struct Pattern {
  // This rank's entities that have children. A result has a row for each.
  std::vector<EntityId> parents;
  std::vector<std::int32_t> parent_rows;  ///< Each parent's position in the share's entities.
  std::vector<Index> child_counts;        ///< Each parent's number of children on all ranks.

  /// The target of each family of the share: its result row, or ~i if it makes partial result i.
  std::vector<std::int32_t> targets;
  /// The routes of the partial results. The router's items are the share's families.
  Router router;

  std::vector<std::int32_t> merged_rows;       ///< The result rows that partials arrive for.
  std::vector<std::int32_t> merge_of_arrival;  ///< Each arrival's position in `merged_rows`.

  [[nodiscard]] Index outgoing_count() const { return item_count(router.outgoing()); }
};

/// Collective. Builds the pattern. Each rank announces its families only to their parents' ranks.
[[nodiscard]] Pattern build_pattern(const Communicator& comm, const Share& share);

}  // namespace kinplace::detail
