// Builds a rank's share from its own links: finds each id's owner, and refuses cycles.
#pragma once

#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "distribution/distribution_data.hpp"
#include "distribution/share.hpp"
#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// Collective. Returns the rank and row of each `wanted` id among all ranks' `own` ids, or an empty
/// Place if no rank has it. The directory is spread evenly over the ranks by a hash of the id.
/// Throws InputError for an id that two ranks own.
[[nodiscard]] std::vector<Place> find_places(const Communicator& comm,
                                             std::span<const EntityId> own,
                                             std::span<const EntityId> wanted);

/// One rank's entities and their links, by id.
struct LinkedIds {
  std::span<const EntityId> ids{};
  std::span<const Link> parent_links{};
  std::span<const Link> neighbour_links{};
  /// The first `droppable` neighbour links are dropped without an error if their target is gone.
  Index droppable = 0;
};

/// Collective. Builds this rank's Share by locating the target of each link. Throws InputError as
/// Distribution's constructor does, but does not look for cycles.
[[nodiscard]] Share link_share(const Communicator& comm, const LinkedIds& outline);

/// Collective. Throws InputError if an entity is its own ancestor, naming an entity on the cycle.
void require_no_cycle(const DistributionData& data);

}  // namespace kinplace::detail
