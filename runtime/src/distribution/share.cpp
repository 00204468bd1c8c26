#include "distribution/share.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

namespace kinplace::detail {
namespace {

void require_plan_for_ranks(const Hierarchy* hierarchy, const Plan* plan, int ranks) {
  if (hierarchy == nullptr || plan == nullptr) {
    throw InputError("rank 0 must pass a hierarchy and a plan");
  }
  if (std::ssize(plan->node_of) != hierarchy->entity_count()) {
    throw InputError(fmt::format("the plan places {} entities, but the hierarchy has {}",
                                 plan->node_of.size(), hierarchy->entity_count()));
  }
  for (EntityIndex entity = 0; entity < hierarchy->entity_count(); ++entity) {
    if (const NodeId node = plan->node_of[entity]; node < 0 || node >= ranks) {
      throw InputError(fmt::format("the plan puts entity {} on node {}, but the ranks are 0 to {}",
                                   entity, node, ranks - 1));
    }
  }
}

std::vector<Share> cut_shares(const Hierarchy& hierarchy, const Plan& plan, int ranks) {
  std::vector<Share> shares(ranks);
  std::vector<std::int32_t> rows(hierarchy.entity_count(), -1);
  const auto row_of = [&](EntityIndex entity) {
    if (rows[entity] < 0) {
      std::vector<EntityId>& entities = shares[plan.node_of[entity]].entities;
      rows[entity] = static_cast<std::int32_t>(entities.size());
      entities.push_back(entity);
    }
    return rows[entity];
  };
  for (FamilyIndex family = 0; family < hierarchy.family_count() && hierarchy.parent(family);
       ++family) {
    const EntityIndex parent = *hierarchy.parent(family);
    for (const EntityIndex child : hierarchy.children(family)) {
      Share& share = shares[plan.node_of[child]];
      if (share.family_parents.empty() || share.family_parents.back() != parent) {
        share.family_parents.push_back(parent);
        share.children.close();
      }
      share.children.items.push_back(row_of(child));
      ++share.children.offsets.back();
    }
  }
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    row_of(entity);  // those that are no one's child come last
  }
  for (Share& share : shares) {
    for (const EntityId parent : share.family_parents) {
      share.parent_places.push_back({plan.node_of[parent], rows[parent]});
    }
  }
  return shares;
}

template <class Visit>
void for_each_array(Share& share, const Visit& visit) {
  visit(share.entities);
  visit(share.family_parents);
  visit(share.parent_places);
  visit(share.children.offsets);
  visit(share.children.items);
}

std::vector<Link> list_edges(const Hierarchy& hierarchy) {
  Lists<EntityIndex> ends(hierarchy.entity_count(), [&](const auto& add) {
    for (FamilyIndex family = hierarchy.family_count() - 1;
         family >= 0 && !hierarchy.parent(family); --family) {
      if (const auto pair = hierarchy.children(family); pair.size() == 2) {
        add(pair[0], pair[1]);
        add(pair[1], pair[0]);
      }
    }
  });
  std::vector<Link> links;
  links.reserve(ends.items.size());
  for (EntityIndex entity = 0; entity < ends.count(); ++entity) {
    std::ranges::sort(ends[entity]);
    for (const EntityIndex other : ends[entity]) {
      if (const Link link{entity, other}; links.empty() || links.back() != link) {
        links.push_back(link);
      }
    }
  }
  return links;
}

}  // namespace

std::int32_t Share::row_of(EntityId id) const {
  if (const std::int32_t row = index->find(entities, id); row >= 0) {
    return row;
  }
  const std::int32_t ghost = ghost_index.find(ghosts, id);
  return ghost < 0 ? -1 : static_cast<std::int32_t>(entity_count()) + ghost;
}

Lists<std::int32_t> Share::families_by_child() const {
  return {entity_count(), [&](const auto& add) {
            for (std::int32_t family = 0; family < children.count(); ++family) {
              for (const std::int32_t row : children[family]) {
                add(row, family);
              }
            }
          }};
}

std::vector<Place> Share::first_parents() const {
  std::vector<Place> places(entities.size());
  for (Index family = children.count() - 1; family >= 0; --family) {
    for (const std::int32_t row : children[family]) {
      places[row] = parent_places[family];
    }
  }
  return places;
}

Share scatter_shares(const Communicator& comm, const Hierarchy* hierarchy, const Plan* plan) {
  std::vector<Share> shares;
  collectively(comm.get(), [&] {
    if (comm.is_root()) {
      require_plan_for_ranks(hierarchy, plan, comm.size());
      shares = cut_shares(*hierarchy, *plan, comm.size());
    }
  });

  Share own;
  DeferredError error;
  if (comm.is_root()) {
    Requests requests;
    for (int rank = 1; rank < comm.size(); ++rank) {
      for_each_array(shares[rank], [&](const auto& array) { comm.send(rank, array, requests); });
    }
    requests.wait();
    own = std::move(shares[0]);
  } else {
    own.children.offsets.clear();
    for_each_array(own, [&](auto& array) { comm.receive(0, array, error); });
  }
  error.attempt([&] { own.neighbours.offsets.resize(own.entities.size() + 1); });
  error.raise_everywhere(comm.get());
  return own;
}

std::vector<Link> scatter_edges(const Communicator& comm, const Hierarchy* hierarchy,
                                const Plan* plan) {
  const std::vector<Link> links =
      comm.together([&] { return comm.is_root() ? list_edges(*hierarchy) : std::vector<Link>(); });
  return send_each(comm, links, [&](const Link& link) { return plan->node_of[link.from]; });
}

}  // namespace kinplace::detail
