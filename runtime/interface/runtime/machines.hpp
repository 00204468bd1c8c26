#pragma once

#include <optional>

#include <kinplace/partition/machine.hpp>

#include "runtime/communicator.hpp"

namespace kinplace::detail {

/// Collective. Returns rank 0's machine on every rank, or nothing if it has none.
[[nodiscard]] std::optional<Machine> broadcast_machine(const Communicator& comm,
                                                       const std::optional<Machine>& machine);

}  // namespace kinplace::detail
