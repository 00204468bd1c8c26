#pragma once

#include <memory>
#include <optional>

#include "distribution/card_rows.hpp"
#include "distribution/directory.hpp"
#include "distribution/kept_constraints.hpp"
#include "distribution/pattern.hpp"
#include "distribution/share.hpp"

namespace kinplace::detail {

struct BroadcastPattern;
class CardParents;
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

struct KeptLinks {
  DeviceLinks links{};
  std::vector<CardArray<std::byte>> arrays{};  ///< What `links` views.
};

/// A rank's entities in ascending order of id.
struct IdOrder {
  std::vector<std::int32_t> rows{};
  CardArray<std::int32_t> places{};  ///< Each row's position in `rows`.
};

/// What the operations keep on a GPU.
struct CardPatterns {
  /// The families as segments of the entities' rows, and of a row for each parent link.
  OnCard<std::shared_ptr<const CardParents>> parents_by_row;
  OnCard<std::shared_ptr<const CardParents>> parents_by_link;
  OnCard<std::shared_ptr<const CardFamilies>> products;
  OnCard<CardArray<Index>> subtree_sizes;
  OnCard<IdOrder> by_id;
  OnCard<KeptLinks> links;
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
  std::shared_ptr<const BroadcastPattern> broadcast;  ///< It is built on first use.
  CardPatterns kept;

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
