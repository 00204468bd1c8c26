#include "distribution/pattern.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

/// Tells a parent's rank how many of the parent's children the sender holds.
struct Announcement {
  EntityId parent = 0;
  std::int32_t parent_row = 0;
  std::int32_t child_count = 0;
};

/// Collective. Announces the families whose parents are on other ranks.
std::vector<Announcement> announce(const Communicator& comm, const Share& share) {
  const Router router(comm, share.children.count(), [&](Index family) {
    const int rank = share.parent_places[family].rank;
    return rank == comm.rank() ? -1 : rank;
  });
  return router.deliver([&](Index family) {
    return Announcement{share.family_parents[family], share.parent_places[family].row,
                        static_cast<std::int32_t>(share.children[family].size())};
  });
}

/// Fills in the pattern's parents, by merging those of this rank's families with those announced.
/// The families that are complete on this rank get their targets, and the others -1.
void find_parents(const Share& share, int rank, std::vector<Announcement> heard, Pattern& pattern) {
  std::ranges::stable_sort(heard, {}, &Announcement::parent);  // a merge of each rank's sorted run
  const auto add = [&](EntityId id, std::int32_t row, Index child_count) {
    if (pattern.parents.empty() || pattern.parents.back() != id) {
      pattern.parents.push_back(id);
      pattern.parent_rows.push_back(row);
      pattern.child_counts.push_back(0);
    }
    pattern.child_counts.back() += child_count;
  };
  const std::size_t most =
      std::min(share.family_parents.size() + heard.size(), share.entities.size());
  pattern.parents.reserve(most);
  pattern.parent_rows.reserve(most);
  pattern.child_counts.reserve(most);
  pattern.targets.assign(share.children.count(), -1);
  auto next = heard.begin();
  for (Index family = 0; family < share.children.count(); ++family) {
    const EntityId parent = share.family_parents[family];
    for (; next != heard.end() && next->parent <= parent; ++next) {
      add(next->parent, next->parent_row, next->child_count);
    }
    if (const Place place = share.parent_places[family]; place.rank == rank) {
      // A family is complete here if no other rank has announced its parent.
      if (pattern.parents.empty() || pattern.parents.back() != parent) {
        pattern.targets[family] = static_cast<std::int32_t>(pattern.parents.size());
      }
      add(parent, place.row, std::ssize(share.children[family]));
    }
  }
  for (; next != heard.end(); ++next) {
    add(next->parent, next->parent_row, next->child_count);
  }
}

void route_partials(std::span<const EntityId> arrivals, Pattern& pattern) {
  for (std::int32_t partial = 0; partial < pattern.outgoing_count(); ++partial) {
    pattern.targets[pattern.router.order()[partial]] = ~partial;
  }
  std::vector<std::int32_t> merge_of_row(pattern.parents.size(), -1);
  for (const EntityId parent : arrivals) {
    const auto found = std::ranges::lower_bound(pattern.parents, parent);
    const auto row = static_cast<std::int32_t>(found - pattern.parents.begin());
    if (merge_of_row[row] < 0) {
      merge_of_row[row] = static_cast<std::int32_t>(pattern.merged_rows.size());
      pattern.merged_rows.push_back(row);
    }
    pattern.merge_of_arrival.push_back(merge_of_row[row]);
  }
}

}  // namespace

Pattern build_pattern(const Communicator& comm, const Share& share) {
  std::vector<Announcement> heard = announce(comm, share);
  Pattern pattern;
  comm.together([&] { find_parents(share, comm.rank(), std::move(heard), pattern); });
  pattern.router = Router(comm, share.children.count(), [&](Index family) {
    return pattern.targets[family] < 0 ? share.parent_places[family].rank : -1;
  });
  const std::vector<EntityId> arrivals =
      pattern.router.deliver([&](Index family) { return share.family_parents[family]; });
  comm.together([&] { route_partials(arrivals, pattern); });
  return pattern;
}

}  // namespace kinplace::detail
