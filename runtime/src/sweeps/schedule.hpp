// The order of one rank's work in a sweep, as flat arrays. In stage s a rank receives what others
// sent in earlier stages, computes the entities of stage s that other ranks depend on, and sends
// one message to each rank that needs any of them. All other entities are computed while it waits,
// or at the end. Within a stage, entities form batches by their depth in that stage alone, so the
// members of a batch are independent, and no batch waits for a level to end on another rank.
#pragma once

#include <cstdint>
#include <vector>

#include "distribution/staging.hpp"
#include "sweeps/stages.hpp"

namespace kinplace::detail {

enum class Direction { up, down };

/// A rank's parent links, numbered as in Distribution::parent_links(), and where they cross ranks.
struct SweepLinks {
  /// Collective.
  SweepLinks(const Communicator& comm, const Share& share);

  [[nodiscard]] const Routes& outgoing(Direction direction) const {
    return direction == Direction::up ? parents.router.outgoing() : parents.router.incoming();
  }
  [[nodiscard]] const Routes& incoming(Direction direction) const {
    return direction == Direction::up ? parents.router.incoming() : parents.router.outgoing();
  }

  /// A slot for each family whose parent is on another rank. It carries the family's partial result
  /// up, or the parent's row down, so every link is computed on its child's rank.
  ExchangePattern parents;
  RowCounts rows;
  std::vector<Place> parent_places;  ///< The parent of each family.
  // The child's row and the family of each link.
  std::vector<std::int32_t> child_of;
  std::vector<std::int32_t> family_of;
};

struct SweepSchedule {
  /// The targets [first, end), of which either all or none have sources. Slots come last.
  struct Batch {
    Index stage = 0;
    Index first = 0;
    Index end = 0;
    Index level = 0;  ///< The number of its level among those of the urgent or the local batches.
  };
  struct Message {
    Index stage = 0;  ///< The stage in which it is sent.
    Route slots;
  };

  /// Collective.
  SweepSchedule(const Communicator& comm, const SweepLinks& all_links, Direction direction);

  // These four are as in LinkSums. Slots are numbered so that those of a message are consecutive.
  std::vector<std::int32_t> targets;
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> links;
  /// The row that each outgoing slot carries. It is empty going up, where slots are targets.
  std::vector<std::int32_t> sent_rows;

  // Each of these is in ascending order of stage.
  std::vector<Batch> urgent;  ///< The batches that other ranks depend on.
  std::vector<Batch> local;
  std::vector<Message> sends;
  std::vector<Message> receives;
  Index stage_count = 0;
};

}  // namespace kinplace::detail
