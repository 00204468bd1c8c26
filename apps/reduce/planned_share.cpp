#include "reduce/planned_share.hpp"

#include <array>

namespace kinplace::app {
namespace {

/// Collective. Returns the positions of the families that have one of `members` on this rank.
template <class Members>
std::vector<std::int64_t> scatter_positions(const PlannedShare& share, const Members& members) {
  const auto by_rank = share.comm.together([&] {
    std::vector<std::vector<std::int64_t>> lists(share.comm.is_root() ? share.comm.size() : 0);
    for (FamilyIndex family = 0; share.comm.is_root() && family < share.parent_count; ++family) {
      for (const EntityIndex member : members(family)) {
        std::vector<std::int64_t>& list = lists[share.plan->node_of[member]];
        if (list.empty() || list.back() != family) {
          list.push_back(family);
        }
      }
    }
    return lists;
  });
  DeferredError error;
  std::vector<std::int64_t> own = share.comm.scatter(by_rank, error);
  error.raise_everywhere(share.comm.get());
  return own;
}

}  // namespace

PlannedShare::PlannedShare(const Communicator& ranks, const Hierarchy* given,
                           const Hierarchy* distributed, const Plan* placement)
    : comm(ranks),
      hierarchy(given),
      plan(placement),
      distribution(comm.get(), distributed, plan),
      entity_count(comm.broadcast(comm.is_root() ? given->entity_count() : 0)),
      parent_count(comm.combine(Index{std::ssize(distribution.parents())}, MPI_SUM)) {}

std::vector<std::int64_t> PlannedShare::parent_positions() const {
  return scatter_positions(
      *this, [this](FamilyIndex family) { return std::array{*hierarchy->parent(family)}; });
}

std::vector<std::int64_t> PlannedShare::family_positions() const {
  return scatter_positions(*this,
                           [this](FamilyIndex family) { return hierarchy->children(family); });
}

}  // namespace kinplace::app
