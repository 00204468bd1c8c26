#pragma once

#include <memory>

#include "distribution/pattern.hpp"
#include "distribution/share.hpp"

namespace kinplace::detail {

struct SubtreePattern;

/// What a Distribution keeps through all its changes.
struct Context {
  /// Collective.
  explicit Context(MPI_Comm users_comm);

  Communicator comm;
  Device cpu;
  Device device;
};

/// A Distribution between two changes. Operations under way hold on to it.
struct DistributionData {
  /// Collective.
  DistributionData(std::shared_ptr<Context> own_context, Share own_share);

  std::shared_ptr<Context> context;
  const Communicator& comm;
  Share share;
  Pattern pattern;
  ExchangePattern halo;  ///< Its slots are the ghosts.
  /// Made for the first reduction that needs it.
  std::shared_ptr<SubtreePattern> subtrees;
  /// Whether the Distribution has changed since.
  bool is_outdated = false;

  /// This rank's entities that are no one's child, as positions in `share.entities`.
  std::vector<std::int32_t> root_rows;
  /// Whether one of this rank's entities has several parents.
  bool has_shared_children = false;

  // On all ranks together.
  Index entity_count = 0;
  Index link_count = 0;
  bool is_forest = true;
};

/// The links from the entities of `share`, in the order of the entities.
[[nodiscard]] std::vector<Link> parent_links_of(const Share& share);
[[nodiscard]] std::vector<Link> neighbour_links_of(const Share& share);

}  // namespace kinplace::detail
