#include "operations/subtree_pattern.hpp"

#include <ranges>
#include <utility>

#include "distribution/fragments.hpp"

namespace kinplace::detail {
namespace {

/// Fills the walk, and returns each row's position in it.
std::vector<std::int32_t> lay_out_walk(const Fragments& fragments, std::span<const Place> parents,
                                       int rank, SubtreePattern& pattern) {
  std::vector<std::int32_t> sizes(parents.size(), 1);
  std::vector<std::int32_t> largest(parents.size(), -1);  // each row's largest child
  for (const std::int32_t row : fragments.bottom_up) {
    if (const auto [owner, parent] = parents[row]; owner == rank) {
      sizes[parent] += sizes[row];
      largest[parent] =
          largest[parent] < 0 || sizes[row] > sizes[largest[parent]] ? row : largest[parent];
    }
  }

  // A subtree occupies the positions that end at its root's. Later children are placed backwards.
  std::vector<std::int32_t> positions(parents.size());
  std::int32_t taken = 0;
  for (const bool hanging : {true, false}) {
    for (std::int32_t fragment = 0; fragment < std::ssize(fragments.tops); ++fragment) {
      if (fragments.top_parents[fragment].exists() == hanging) {
        taken += sizes[fragments.tops[fragment]];
        positions[fragments.tops[fragment]] = taken - 1;
        if (hanging) {
          pattern.hanging_fragments.push_back(fragment);
          pattern.hanging_visits = taken;
        }
      }
    }
  }
  std::vector<std::int32_t> free_ends(parents.size());
  pattern.walk.resize(parents.size());
  for (const std::int32_t row : std::views::reverse(fragments.bottom_up)) {
    Visit visit{.row = row, .is_leaf = largest[row] < 0};
    if (const auto [owner, parent] = parents[row]; owner == rank && largest[parent] == row) {
      visit.then = Visit::Then::keep;
      positions[row] = positions[parent] - sizes[parent] + sizes[row];
    } else if (owner == rank) {
      visit.then = Visit::Then::merge;
      positions[row] = free_ends[parent] - 1;
      free_ends[parent] -= sizes[row];
    }
    free_ends[row] = positions[row];
    pattern.walk[positions[row]] = visit;
  }
  return positions;
}

}  // namespace

SubtreePattern::SubtreePattern(const DistributionData& data) {
  const Communicator& comm = data.comm;
  const std::vector<Place> parents = comm.together([&] { return data.share.first_parents(); });
  const Fragments fragments(comm, data.share.entities, parents);
  fragment_count = std::ssize(fragments.tops);
  fragments.climb(comm, data.share.entities,
                  [&](ExchangePattern pattern) { rounds.push_back(std::move(pattern)); });
  to_parents = ExchangePattern(comm, fragments.top_parents);

  comm.together([&] {
    const std::vector<std::int32_t> positions =
        lay_out_walk(fragments, parents, comm.rank(), *this);
    for (std::int32_t result = 0; result < std::ssize(data.pattern.parent_rows); ++result) {
      walk[positions[data.pattern.parent_rows[result]]].result = result;
    }
    for (const std::int32_t row : to_parents.rows) {
      walk[positions[row]].inflow = 0;
    }
    for (Visit& visit : walk) {
      visit.inflow = visit.inflow < 0 ? -1 : static_cast<std::int32_t>(inflow_count++);
    }
    for (std::int32_t& row : to_parents.rows) {
      row = walk[positions[row]].inflow;
    }
  });
}

}  // namespace kinplace::detail
