#pragma once

#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// Collective. The places of the `wanted` ids among all ranks' `own`; nowhere for one that no rank
/// has. Owners and askers meet on a rank that follows from the id, so each holds an even part.
/// Throws InputError for an id that two ranks own.
[[nodiscard]] std::vector<Place> find_places(const Communicator& comm,
                                             std::span<const EntityId> own,
                                             std::span<const EntityId> wanted);

}  // namespace kinplace::detail
