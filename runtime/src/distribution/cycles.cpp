#include <algorithm>
#include <vector>

#include "distribution/fragments.hpp"
#include "distribution/linking.hpp"

namespace kinplace::detail {
namespace {

/// Collective. Returns whether parents' ids are all below, or all above, their children's ids.
bool ids_follow_links(const Communicator& comm, const Share& share) {
  Index directions = 0;
  for (Index family = 0; family < share.children.count(); ++family) {
    const EntityId parent = share.family_parents[family];
    for (const std::int32_t row : share.children[family]) {
      directions |=
          (parent <= share.entities[row] ? 1 : 0) | (parent >= share.entities[row] ? 2 : 0);
    }
  }
  return comm.combine(directions, MPI_BOR) != 3;
}

void require_forest(const Communicator& comm, const Share& share, std::span<const Place> next) {
  Fragments(comm, share.entities, next).climb(comm, share.entities, [](const ExchangePattern&) {});
}

/// Removes leaves repeatedly, until only the cycles and their ancestors remain.
class LeafPeeler {
 public:
  explicit LeafPeeler(const DistributionData& data)
      : share_(data.share),
        rank_(data.comm.rank()),
        families_(share_.families_by_child()),
        waiting_(share_.entity_count()) {
    for (std::size_t parent = 0; parent < data.pattern.parents.size(); ++parent) {
      waiting_[data.pattern.parent_rows[parent]] = data.pattern.child_counts[parent];
    }
    for (std::int32_t row = 0; row < share_.entity_count(); ++row) {
      if (waiting_[row] == 0) {
        ready_.push_back(row);
      }
    }
  }

  /// Removes one child from each of `parents`, then peels as far as this rank can. Returns the
  /// parents on other ranks that have lost a child.
  std::vector<Place> peel(std::span<const Place> parents) {
    std::vector<Place> elsewhere;
    const auto release = [&](Place parent) {
      if (parent.rank != rank_) {
        elsewhere.push_back(parent);
      } else if (--waiting_[parent.row] == 0) {
        ready_.push_back(parent.row);
      }
    };
    std::ranges::for_each(parents, release);
    while (!ready_.empty()) {
      const std::int32_t row = ready_.back();
      ready_.pop_back();
      for (const std::int32_t family : families_[row]) {
        release(share_.parent_places[family]);
      }
    }
    return elsewhere;
  }

  struct Remnant {
    Place parent;
    Place child;
  };

  [[nodiscard]] std::vector<Remnant> links_left() const {
    std::vector<Remnant> links;
    for (std::int32_t row = 0; row < share_.entity_count(); ++row) {
      for (const std::int32_t family : families_[row]) {
        if (waiting_[row] > 0) {
          links.push_back({share_.parent_places[family], {rank_, row}});
        }
      }
    }
    return links;
  }

 private:
  const Share& share_;
  int rank_;
  Lists<std::int32_t> families_;
  std::vector<Index> waiting_;  ///< The number of children that each entity has left.
  std::vector<std::int32_t> ready_;
};

/// Collective. Returns, for each entity that survives peeling, a child that survives too; following
/// those leads into a cycle. It takes a round each time that the longest path crosses ranks.
std::vector<Place> children_left(const DistributionData& data) {
  const Communicator& comm = data.comm;
  LeafPeeler peeler = comm.together([&] { return LeafPeeler(data); });
  std::vector<Place> released;
  do {
    released = send_each(comm, comm.together([&] { return peeler.peel(released); }),
                         [](Place parent) { return parent.rank; });
  } while (comm.combine(std::ssize(released), MPI_MAX) > 0);

  const auto links = send_each(comm, comm.together([&] { return peeler.links_left(); }),
                               [](const LeafPeeler::Remnant& link) { return link.parent.rank; });
  return comm.together([&] {
    std::vector<Place> children(data.share.entities.size());
    for (const auto& [parent, child] : links) {
      children[parent.row] = child;
    }
    return children;
  });
}

}  // namespace

void require_no_cycle(const DistributionData& data) {
  const Communicator& comm = data.comm;
  if (!ids_follow_links(comm, data.share)) {
    require_forest(comm, data.share,
                   data.is_forest ? comm.together([&] { return data.share.first_parents(); })
                                  : children_left(data));
  }
}

}  // namespace kinplace::detail
