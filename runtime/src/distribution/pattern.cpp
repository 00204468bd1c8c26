#include "distribution/pattern.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

/// Tells a parent's rank how many of the parent's children the sender holds.
struct Announcement {
  std::int32_t parent_row = 0;
  std::int32_t child_count = 0;
};

/// Collective.
std::vector<Announcement> announce(const Communicator& comm, const Share& share) {
  const Router router(comm, share.children.count(),
                      [&](Index family) { return share.parent_places[family].rank; });
  return router.deliver([&](Index family) {
    return Announcement{share.parent_places[family].row,
                        static_cast<std::int32_t>(share.children[family].size())};
  });
}

/// Fills in the pattern's parents, and returns each entity's result row, or -1 if it has none.
std::vector<std::int32_t> find_parents(const Share& share, const std::vector<Announcement>& heard,
                                       Pattern& pattern) {
  std::vector<std::int32_t> result_rows(share.entities.size(), -1);
  std::vector<std::pair<EntityId, std::int32_t>> parents;
  for (const Announcement& family : heard) {
    if (std::exchange(result_rows[family.parent_row], 0) < 0) {
      parents.emplace_back(share.entities[family.parent_row], family.parent_row);
    }
  }
  std::ranges::sort(parents);
  for (const auto& [id, row] : parents) {
    result_rows[row] = static_cast<std::int32_t>(pattern.parents.size());
    pattern.parents.push_back(id);
    pattern.parent_rows.push_back(row);
  }
  pattern.child_counts.resize(parents.size());
  for (const Announcement& family : heard) {
    pattern.child_counts[result_rows[family.parent_row]] += family.child_count;
  }
  return result_rows;
}

/// Gives the families that are complete on this rank their targets, and the others -1.
void target_whole_families(const Share& share, int rank, std::span<const std::int32_t> result_rows,
                           Pattern& pattern) {
  pattern.targets.assign(share.children.count(), -1);
  for (Index family = 0; family < share.children.count(); ++family) {
    const Place parent = share.parent_places[family];
    if (parent.rank == rank &&
        std::ssize(share.children[family]) == pattern.child_counts[result_rows[parent.row]]) {
      pattern.targets[family] = result_rows[parent.row];
    }
  }
}

void route_partials(std::span<const std::int32_t> arrivals,
                    std::span<const std::int32_t> result_rows, Pattern& pattern) {
  for (std::int32_t partial = 0; partial < pattern.outgoing_count(); ++partial) {
    pattern.targets[pattern.router.order()[partial]] = ~partial;
  }
  std::vector<std::int32_t> merge_of_row(pattern.parents.size(), -1);
  for (const std::int32_t parent_row : arrivals) {
    const std::int32_t row = result_rows[parent_row];
    if (merge_of_row[row] < 0) {
      merge_of_row[row] = static_cast<std::int32_t>(pattern.merged_rows.size());
      pattern.merged_rows.push_back(row);
    }
    pattern.merge_of_arrival.push_back(merge_of_row[row]);
  }
}

}  // namespace

Pattern build_pattern(const Communicator& comm, const Share& share) {
  const std::vector<Announcement> heard = announce(comm, share);
  Pattern pattern;
  std::vector<std::int32_t> result_rows;
  comm.together([&] {
    result_rows = find_parents(share, heard, pattern);
    target_whole_families(share, comm.rank(), result_rows, pattern);
  });
  pattern.router = Router(comm, share.children.count(), [&](Index family) {
    return pattern.targets[family] < 0 ? share.parent_places[family].rank : -1;
  });
  const std::vector<std::int32_t> arrivals =
      pattern.router.deliver([&](Index family) { return share.parent_places[family].row; });
  comm.together([&] { route_partials(arrivals, result_rows, pattern); });
  return pattern;
}

}  // namespace kinplace::detail
