#pragma once

#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// Collective. Returns the rank and row of each `wanted` id among all ranks' `own` ids, or an empty
/// Place if no rank has it. The directory is spread evenly over the ranks by a hash of the id.
/// Throws InputError for an id that two ranks own.
[[nodiscard]] std::vector<Place> find_places(const Communicator& comm,
                                             std::span<const EntityId> own,
                                             std::span<const EntityId> wanted);

}  // namespace kinplace::detail
