#pragma once

#include <span>

#include "distribution/share.hpp"

namespace kinplace::detail {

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

}  // namespace kinplace::detail
