#pragma once

#include <span>

#include "distribution/share.hpp"

namespace kinplace::detail {

/// One rank's entities and their links, by id.
struct LinkedIds {
  std::span<const EntityId> ids{};
  std::span<const Link> parent_links{};
  std::span<const Link> neighbour_links{};
  /// So many of the first neighbour links are dropped, not refused, if they lead to no entity.
  Index droppable = 0;
};

/// Collective. Finds where the links lead. Throws InputError as Distribution's constructor does,
/// but does not look for cycles.
[[nodiscard]] Share link_share(const Communicator& comm, const LinkedIds& outline);

}  // namespace kinplace::detail
