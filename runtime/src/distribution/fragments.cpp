#include "distribution/fragments.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {
namespace {

[[noreturn]] void refuse_cycle(EntityId member) {
  throw InputError(
      fmt::format("entity {} is its own ancestor; remove a parent link of that cycle", member));
}

std::vector<std::int32_t> order_bottom_up(std::span<const EntityId> ids,
                                          std::span<const Place> parents, int rank) {
  std::vector<std::int32_t> waiting(parents.size());  // counts the children not yet listed
  for (const Place parent : parents) {
    if (parent.rank == rank) {
      ++waiting[parent.row];
    }
  }
  std::vector<std::int32_t> order;
  order.reserve(parents.size());
  for (std::int32_t row = 0; row < std::ssize(parents); ++row) {
    if (waiting[row] == 0) {
      order.push_back(row);
    }
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (const Place parent = parents[order[i]]; parent.rank == rank && --waiting[parent.row] == 0) {
      order.push_back(parent.row);
    }
  }
  if (order.size() < parents.size()) {
    refuse_cycle(ids[std::ranges::max_element(waiting) - waiting.begin()]);
  }
  return order;
}

}  // namespace

Fragments::Fragments(const Communicator& comm, std::span<const EntityId> ids,
                     std::span<const Place> parents) {
  comm.together([&] {
    bottom_up = order_bottom_up(ids, parents, comm.rank());
    of_row.resize(parents.size());
    for (const std::int32_t row : std::views::reverse(bottom_up)) {
      if (const Place parent = parents[row]; parent.rank == comm.rank()) {
        of_row[row] = of_row[parent.row];
      } else {
        of_row[row] = static_cast<std::int32_t>(tops.size());
        tops.push_back(row);
        top_parents.push_back(parent);
      }
    }
  });
}

void Fragments::climb(const Communicator& comm, std::span<const EntityId> ids,
                      const std::function<void(ExchangePattern)>& on_round) const {
  std::vector<Place> ancestors =
      fetch(comm, top_parents, [&](std::int32_t row) { return Place{comm.rank(), of_row[row]}; });
  const Index fragment_count = comm.combine(std::ssize(tops), MPI_SUM);
  const auto any_has_ancestor = [&] {
    return comm.combine(Index{std::ranges::any_of(ancestors, &Place::exists)}, MPI_MAX) != 0;
  };
  for (Index distance = 1; any_has_ancestor(); distance *= 2) {
    ExchangePattern pattern(comm, ancestors);
    const std::vector<Place> further =
        pattern.ask([&](std::int32_t fragment) { return ancestors[fragment]; });
    comm.together([&] {
      if (distance >= fragment_count && !pattern.rows.empty()) {
        refuse_cycle(ids[tops[pattern.rows.front()]]);  // a path this long ends on the cycle
      }
      for (std::size_t fragment = 0; fragment < ancestors.size(); ++fragment) {
        const std::int32_t slot = pattern.slots[fragment];
        ancestors[fragment] = slot < 0 ? Place{} : further[slot];
      }
      on_round(std::move(pattern));
    });
  }
}

}  // namespace kinplace::detail
