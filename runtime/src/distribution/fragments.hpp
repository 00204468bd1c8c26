#pragma once

#include <functional>
#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// One rank's part of a forest, split into fragments: connected trees whose top has its parent on
/// another rank, or has none. The fragments of all ranks again form a forest.
struct Fragments {
  /// Collective. `parents` holds each row's only parent, if any. Throws InputError for a local
  /// cycle.
  Fragments(const Communicator& comm, std::span<const EntityId> ids,
            std::span<const Place> parents);

  /// Collective. Does pointer jumping: calls `on_round` with the exchange pattern from each
  /// fragment to its ancestor 1, 2, 4, ... fragments up, for as long as any has one. Throws
  /// InputError for a cycle across ranks.
  void climb(const Communicator& comm, std::span<const EntityId> ids,
             const std::function<void(ExchangePattern)>& on_round) const;

  std::vector<std::int32_t> bottom_up;  ///< All rows, each before its parent.
  std::vector<std::int32_t> of_row;
  // The top row of each fragment, and the place of that row's parent.
  std::vector<std::int32_t> tops;
  std::vector<Place> top_parents;
};

}  // namespace kinplace::detail
