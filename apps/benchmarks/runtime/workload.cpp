#include "workload.hpp"

#include <algorithm>
#include <numeric>
#include <random>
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
