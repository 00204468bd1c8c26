#pragma once

#include <cstdint>
#include <vector>

#include "distribution/share.hpp"

namespace kinplace::detail {

/// The partials numbered [first, first + count) that go to, or come from, one rank.
struct Route {
  int rank = 0;
  Index first = 0;
  Index count = 0;
};

/// How one rank's families reach their parents. A family that lies wholly on its parent's rank is
/// rounded at once. Any other makes one partial on each rank that holds children of it, and the
/// parent's rank merges them. A rank's own partials for that merge take a route to itself.
struct Pattern {
  // This rank's parents, which are the rows of a result.
  std::vector<EntityId> parents;
  std::vector<std::int64_t> parent_numbers;  ///< Positions among all parents.
  std::vector<Index> child_counts;           ///< On all ranks together.

  /// For each family of the share, a result row or ~partial, as in Targets.
  std::vector<std::int32_t> targets;
  std::vector<Route> outgoing;

  std::vector<Route> incoming;
  std::vector<std::int32_t> merged_rows;       ///< The result rows that partials arrive for.
  std::vector<std::int32_t> merge_of_arrival;  ///< By incoming partial, a position in the above.

  [[nodiscard]] Index outgoing_count() const {
    return outgoing.empty() ? 0 : outgoing.back().first + outgoing.back().count;
  }
};

/// Collective. Ranks announce their families to the parents' ranks; no rank sees more than its own.
[[nodiscard]] Pattern build_pattern(const Communicator& comm, const Share& share);

}  // namespace kinplace::detail
