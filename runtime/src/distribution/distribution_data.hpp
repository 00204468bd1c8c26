#pragma once

#include <memory>
#include <optional>

#include "distribution/directory.hpp"
#include "distribution/kept_constraints.hpp"
#include "distribution/pattern.hpp"
#include "distribution/share.hpp"

namespace kinplace::detail {

class CoverPattern;
struct SubtreePattern;

/// The state that a Distribution keeps across changes and rebalances.
struct Context {
  /// Collective.
  explicit Context(MPI_Comm users_comm);

  Communicator comm;
  Device cpu;
  Device device;
  /// The number of changes so far, by which a pattern knows that it is outdated.
  Index version = 0;
  /// The owner of each id. It is missing on all ranks or on none, and is then built when needed.
  std::unique_ptr<IdDirectory> directory;
  KeptConstraints constraints;
};

/// The state of a Distribution between two changes. Operations in progress share ownership of it.
struct DistributionData {
  /// Collective.
  DistributionData(std::shared_ptr<Context> own_context, Share own_share);

  std::shared_ptr<Context> context;
  const Communicator& comm;
  Share share;
  Pattern pattern;
  ExchangePattern halo;  ///< The exchange that fetches the ghosts, with one slot for each.
  /// The pattern for reduce_subtrees on a forest, and that for other hierarchies, built on first
  /// use.
  std::shared_ptr<SubtreePattern> subtrees;
  std::shared_ptr<const CoverPattern> covers;
  /// The children of each of `pattern.parents` if all are on this rank, or else none. It is built
  /// on first use.
  std::optional<Lists<std::int32_t>> whole_families;

  /// This rank's entities that are no one's child, as positions in `share.entities`.
  std::vector<std::int32_t> root_rows;
  /// Whether one of this rank's entities has several parents.
  bool has_shared_children = false;

  // These three describe the whole hierarchy, over all ranks.
  Index entity_count = 0;
  Index link_count = 0;
  bool is_forest = true;
};

/// Return the links from the entities of `share`, in the order of the entities.
[[nodiscard]] std::vector<Link> parent_links_of(const Share& share);
[[nodiscard]] std::vector<Link> neighbour_links_of(const Share& share);

}  // namespace kinplace::detail
