#pragma once

#include <functional>
#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// One rank's part of a forest falls into fragments: trees that hang from a row on another rank, or
/// from nothing. The fragments of all ranks form a forest again.
struct Fragments {
  /// Collective. `parents` has each row's one parent, if any. Throws InputError for a cycle within
  /// a rank.
  Fragments(const Communicator& comm, std::span<const EntityId> ids,
            std::span<const Place> parents);

  /// Collective. Pointer jumping: calls `on_round` with the contacts from each fragment to its
  /// ancestor 1, 2, 4, ... fragments up, for as long as any has one. Throws InputError for a cycle
  /// across ranks.
  void climb(const Communicator& comm, std::span<const EntityId> ids,
             const std::function<void(ExchangePattern)>& on_round) const;

  std::vector<std::int32_t> bottom_up;  ///< All rows, each before its parent.
  std::vector<std::int32_t> of_row;
  // By fragment.
  std::vector<std::int32_t> tops;
  std::vector<Place> top_parents;
};

}  // namespace kinplace::detail
