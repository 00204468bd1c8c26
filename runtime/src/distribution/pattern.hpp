#pragma once

#include <cstdint>
#include <vector>

#include "distribution/share.hpp"

namespace kinplace::detail {

/// How one rank's families reach their parents. A family that lies wholly on its parent's rank is
/// rounded at once. Any other makes one partial on each rank that holds children of it, and the
/// parent's rank merges them. A rank's own partials for that merge take a route to itself.
struct Pattern {
  // This rank's parents, which are the rows of a result.
  std::vector<EntityId> parents;
  std::vector<std::int32_t> parent_rows;  ///< Positions in the share's entities.
  std::vector<Index> child_counts;        ///< On all ranks together.

  /// For each family of the share, a result row or ~partial, as in Targets.
  std::vector<std::int32_t> targets;
  /// Of the partials. Its items are the share's families.
  Router router;

  std::vector<std::int32_t> merged_rows;       ///< The result rows that partials arrive for.
  std::vector<std::int32_t> merge_of_arrival;  ///< By incoming partial, a position in the above.

  [[nodiscard]] Index outgoing_count() const { return item_count(router.outgoing()); }
};

/// Collective. Ranks announce their families to the parents' ranks; no rank sees more than its own.
[[nodiscard]] Pattern build_pattern(const Communicator& comm, const Share& share);

}  // namespace kinplace::detail
