#include "workload.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>

#include "timing.hpp"

namespace benchmark {
namespace {

using kinplace::EntityIndex;
using kinplace::FamilyIndex;
using kinplace::Hierarchy;

/// Calls visit(parent, children) for the families that have a parent.
template <class Visit>
void for_each_family(const Hierarchy& hierarchy, const Visit& visit) {
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    if (const auto parent = hierarchy.parent(family)) {
      visit(*parent, hierarchy.children(family));
    }
  }
}

/// Calls visit(from, to) for both directions of each edge of a graph.
template <class Visit>
void for_each_arc(const Hierarchy& hierarchy, const Visit& visit) {
  for (FamilyIndex edge = 0; is_graph(hierarchy) && edge < hierarchy.family_count(); ++edge) {
    visit(hierarchy.children(edge).front(), hierarchy.children(edge).back());
    visit(hierarchy.children(edge).back(), hierarchy.children(edge).front());
  }
}

std::vector<EntityIndex> depth_first_order(const Hierarchy& hierarchy) {
  std::vector<std::span<const EntityIndex>> children_of(hierarchy.entity_count());
  std::vector<bool> is_child(children_of.size());
  for_each_family(hierarchy, [&](EntityIndex parent, auto children) {
    children_of[parent] = children;
    std::ranges::for_each(children, [&](EntityIndex child) { is_child[child] = true; });
  });
  std::vector<EntityIndex> stack;
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    if (!is_child[entity]) {
      stack.push_back(entity);
    }
  }
  std::vector<EntityIndex> order;
  std::vector<bool> seen(children_of.size());
  while (!stack.empty()) {
    const EntityIndex entity = stack.back();
    stack.pop_back();
    if (!seen[entity]) {
      seen[entity] = true;
      order.push_back(entity);
      stack.insert(stack.end(), children_of[entity].begin(), children_of[entity].end());
    }
  }
  return order;
}

}  // namespace

Hierarchy generate_taxonomy(int entities) {
  std::mt19937_64 random(1);
  kinplace::HierarchyBuilder builder;
  std::vector<EntityIndex> parents{builder.add_entity("0")};
  for (int entity = 1; entity < entities; ++entity) {
    const auto earlier = static_cast<EntityIndex>(random() % entity);
    parents.push_back(random() % 5 < 4 ? parents[earlier] : earlier);
    builder.add_link(builder.add_entity(std::to_string(entity)), parents.back());
  }
  return builder.build();
}

std::vector<double> drifted_costs(const Hierarchy& hierarchy, const Placement& placement) {
  std::vector<double> costs(placement.size());
  auto left = std::ranges::count(placement, 0) * 3 / 10;
  for (const EntityIndex entity : depth_first_order(hierarchy)) {
    const bool in_region = placement[entity] == 0 && left-- > 0;
    costs[entity] = hierarchy.weight(entity) * (in_region ? 3 : 1);
  }
  return costs;
}

std::vector<double> costs_with_hot_spot(const Hierarchy& graph, EntityIndex centre) {
  std::vector<std::vector<EntityIndex>> neighbours(graph.entity_count());
  for_each_arc(graph, [&](EntityIndex from, EntityIndex to) { neighbours[from].push_back(to); });
  std::vector<double> costs(neighbours.size(), 1);
  std::vector<EntityIndex> hot{centre};
  costs[centre] = 3;
  for (std::size_t next = 0; next < hot.size() && 10 * hot.size() < costs.size(); ++next) {
    for (const EntityIndex other : neighbours[hot[next]]) {
      if (std::exchange(costs[other], 3) == 1) {
        hot.push_back(other);
      }
    }
  }
  return costs;
}

Share my_share(const Hierarchy& hierarchy, const Placement& placement,
               std::span<const double> costs) {
  const int rank = my_rank();
  Share share;
  std::vector<bool> is_parent(placement.size());
  for_each_family(hierarchy, [&](EntityIndex parent, auto children) {
    is_parent[parent] = true;
    for (const EntityIndex child : children) {
      if (placement[child] == rank) {
        share.parent_links.push_back({child, parent});
      }
    }
  });
  for_each_arc(hierarchy, [&](EntityIndex from, EntityIndex to) {
    if (placement[from] == rank) {
      share.neighbour_links.push_back({from, to});
    }
  });
  std::ranges::stable_sort(share.parent_links, {}, &kinplace::Link::from);
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    if (placement[entity] == rank) {
      share.ids.push_back(entity);
      share.costs.push_back(costs[entity]);
      share.has_children.push_back(is_parent[entity]);
    }
  }
  return share;
}

Placement blocks_of_ids(std::int64_t entities) {
  Placement placement(entities);
  for (std::int64_t entity = 0; entity < entities; ++entity) {
    placement[entity] = static_cast<kinplace::NodeId>(entity * rank_count() / entities);
  }
  return placement;
}

Placement gather_placement(int entities, std::span<const kinplace::EntityId> ids,
                           std::span<const int> ranks) {
  Placement placement(entities, -1);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    placement[ids[i]] = ranks[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, placement.data(), entities, MPI_INT32_T, MPI_MAX, MPI_COMM_WORLD);
  if (std::ranges::count(placement, -1) > 0) {
    throw std::runtime_error("rebalancing lost an entity");
  }
  return placement;
}

bool is_graph(const kinplace::Hierarchy& hierarchy) {
  return hierarchy.family_count() > 0 && !hierarchy.parent(0);
}

Quality judge(const Hierarchy& hierarchy, std::span<const double> costs, const Placement& before,
              const Placement& after) {
  Quality quality;
  // Splits and strays together are the ranks, other than the parent's, that hold a child.
  std::vector<EntityIndex> last_counted(rank_count(), -1);
  for_each_family(hierarchy, [&](EntityIndex parent, auto children) {
    last_counted[after[parent]] = parent;
    for (const EntityIndex child : children) {
      quality.traffic += std::exchange(last_counted[after[child]], parent) != parent;
    }
  });
  for_each_arc(hierarchy, [&](EntityIndex from, EntityIndex to) {
    quality.traffic += after[from] < after[to];
  });
  std::vector<double> loads(rank_count());
  for (std::size_t entity = 0; entity < after.size(); ++entity) {
    loads[after[entity]] += costs[entity];
    quality.moved += before[entity] != after[entity];
  }
  const double mean = std::reduce(loads.begin(), loads.end()) / rank_count();
  quality.imbalance = std::ranges::max(loads) / mean - 1;
  return quality;
}

}  // namespace benchmark
