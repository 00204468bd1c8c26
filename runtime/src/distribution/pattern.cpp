#include "distribution/pattern.hpp"

#include <algorithm>
#include <map>

#include <kinplace/runtime/ranks.hpp>

namespace kinplace::detail {
namespace {

/// By rank; three numbers for each family: its parent, its number, and its children on the sender.
using Announcements = std::map<int, std::vector<std::int64_t>>;
constexpr std::size_t announcement_size = 3;

Announcements announce(const Share& share) {
  Announcements by_owner;
  for (std::size_t family = 0; family < share.family_parents.size(); ++family) {
    std::vector<std::int64_t>& list = by_owner[share.family_owners[family]];
    list.insert(list.end(), {share.family_parents[family], share.family_numbers[family],
                             share.families().size(static_cast<Index>(family))});
  }
  return by_owner;
}

/// Collective. Returns what was announced to this rank, by sender.
Announcements exchange_announcements(const Communicator& comm, const Share& share) {
  Announcements sent;
  std::vector<char> sends_to;
  std::vector<char> hears_from;
  collectively(comm.get(), [&] {
    sent = announce(share);
    sends_to.resize(comm.size());
    hears_from.resize(comm.size());
  });
  for (const auto& [owner, list] : sent) {
    sends_to[owner] = 1;
  }
  check(MPI_Alltoall(sends_to.data(), 1, MPI_CHAR, hears_from.data(), 1, MPI_CHAR, comm.get()));

  Requests requests;
  for (const auto& [owner, list] : sent) {
    comm.send(owner, list, requests);
  }
  Announcements heard;
  DeferredError error;
  for (int sender = 0; sender < comm.size(); ++sender) {
    if (hears_from[sender] != 0) {
      comm.receive(sender, heard[sender], error);
    }
  }
  requests.wait();
  error.raise_everywhere(comm.get());
  return heard;
}

std::int32_t row_of(const Pattern& pattern, EntityId parent) {
  return static_cast<std::int32_t>(std::ranges::lower_bound(pattern.parents, parent) -
                                   pattern.parents.begin());
}

void find_parents(const Announcements& heard, Pattern& pattern) {
  std::vector<const std::int64_t*> all;
  for (const auto& [sender, list] : heard) {
    for (std::size_t i = 0; i < list.size(); i += announcement_size) {
      all.push_back(&list[i]);
    }
  }
  std::ranges::stable_sort(all, {}, [](const std::int64_t* family) { return family[0]; });
  for (const std::int64_t* family : all) {
    if (pattern.parents.empty() || pattern.parents.back() != family[0]) {
      pattern.parents.push_back(family[0]);
      pattern.parent_numbers.push_back(family[1]);
      pattern.child_counts.push_back(0);
    }
    pattern.child_counts.back() += family[2];
  }
}

void route_incoming(const Announcements& heard, int own_rank, Pattern& pattern) {
  std::vector<std::int32_t> merge_of_row(pattern.parents.size(), -1);
  for (const auto& [sender, list] : heard) {
    Route route{.rank = sender, .first = std::ssize(pattern.merge_of_arrival)};
    for (std::size_t i = 0; i < list.size(); i += announcement_size) {
      const std::int32_t row = row_of(pattern, list[i]);
      if (sender == own_rank && list[i + 2] == pattern.child_counts[row]) {
        continue;
      }
      if (merge_of_row[row] < 0) {
        merge_of_row[row] = static_cast<std::int32_t>(pattern.merged_rows.size());
        pattern.merged_rows.push_back(row);
      }
      pattern.merge_of_arrival.push_back(merge_of_row[row]);
      ++route.count;
    }
    if (route.count > 0) {
      pattern.incoming.push_back(route);
    }
  }
}

void route_outgoing(const Share& share, int own_rank, Pattern& pattern) {
  std::map<int, std::vector<Index>> open_families;  // by owner
  pattern.targets.resize(share.family_parents.size());
  for (Index family = 0; family < share.families().count(); ++family) {
    const int owner = share.family_owners[family];
    const std::int32_t row = owner == own_rank ? row_of(pattern, share.family_parents[family]) : -1;
    if (row >= 0 && share.families().size(family) == pattern.child_counts[row]) {
      pattern.targets[family] = row;
    } else {
      open_families[owner].push_back(family);
    }
  }
  std::int32_t partial = 0;
  for (const auto& [owner, families] : open_families) {
    pattern.outgoing.push_back({.rank = owner, .first = partial, .count = std::ssize(families)});
    for (const Index family : families) {
      pattern.targets[family] = ~partial++;
    }
  }
}

}  // namespace

Pattern build_pattern(const Communicator& comm, const Share& share) {
  const Announcements heard = exchange_announcements(comm, share);
  Pattern pattern;
  collectively(comm.get(), [&] {
    find_parents(heard, pattern);
    route_incoming(heard, comm.rank(), pattern);
    route_outgoing(share, comm.rank(), pattern);
  });
  return pattern;
}

}  // namespace kinplace::detail
