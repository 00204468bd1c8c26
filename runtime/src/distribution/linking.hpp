// Applies changes to a distribution. Building one is a change to an empty one, and moving an entity
// removes it on one rank and adds it on another. Only the ids that the changes name, and those
// across the ranks' borders, are looked up and sent; all other links stay in terms of rows. The
// lists of neighbours are edited in place. The arrays of families are copied, and only if some
// rank changes its entities or their parents. Nothing is altered until no step can fail.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

struct Edit {
  Changes changes{};
  /// The ids that this rank wants as ghosts, in place of those that it asked for before.
  std::optional<std::span<const EntityId>> requested{};
  /// Whether the new parent links are known to close no cycle.
  bool is_acyclic = false;
};

/// Collective. Replaces `data` by its changed state. Returns the old rows that remain, or nothing
/// if all do. Throws InputError as Distribution's constructor does, and then changes nothing.
std::optional<std::vector<std::int32_t>> apply_edit(std::shared_ptr<DistributionData>& data,
                                                    const Edit& edit);

/// Collective. Returns the rank and row of each id, or an empty place if no rank owns it.
[[nodiscard]] std::vector<Place> places_of(const DistributionData& data,
                                           std::span<const EntityId> ids);

/// Collective. Returns the same places, but throws InputError for an id that no rank owns. `use`
/// says what happens to the entity, such as "is sent a record".
[[nodiscard]] std::vector<Place> owned_places(const DistributionData& data,
                                              std::span<const EntityId> ids, const char* use);

/// Collective. Throws InputError if an entity is its own ancestor, naming an entity on the cycle.
void require_no_cycle(const DistributionData& data);

}  // namespace kinplace::detail
