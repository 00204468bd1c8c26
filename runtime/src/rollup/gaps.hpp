// The steps by which a roll-up deals with the values that are missing.
#pragma once

#include <span>
#include <vector>

#include <kinplace/runtime/roll_up.hpp>

#include "runtime/communicator.hpp"

namespace kinplace::detail {

/// What all ranks' values lack together.
struct Gaps {
  Index rows = 0;   ///< The entities that have no value at all.
  Index cells = 0;  ///< The empty cells of the other entities.
};

/// Collective. Counts the gaps, and takes their row from the entities whose cells are all empty.
[[nodiscard]] Gaps find_gaps(const Communicator& comm, Values& values);

/// Rearranges the table so that row i is what row sources[i] was, in place unless it grows a lot.
/// The sources are distinct, or -1 for a row that may hold anything.
void rearrange(Table& table, std::span<const std::int32_t> sources);

/// Drops the rows of `result` whose entities are not among `kept`, which is in ascending order.
void keep_rows_of(std::span<const EntityId> kept, RollUp& result);

/// The part of a Distribution that values reach: the entities that have one, and their parents or
/// ancestors. Only links that carry a value are kept.
struct ReachedPart {
  /// Collective. Restricts `values` and `options` to the part, which then must outlive `options`.
  /// A parent with a value of its own may be a leaf of the part, so `options` asks for all rows.
  ReachedPart(Distribution& whole, Values& values, RollUpOptions& options);
  ReachedPart(const ReachedPart&) = delete;
  ReachedPart& operator=(const ReachedPart&) = delete;

  std::optional<Distribution> distribution;
  Matrices matrices;
  std::vector<double> quantities;
};

}  // namespace kinplace::detail
