#include "planner/bounds.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/score.hpp>

#include "planner/core/components.hpp"

namespace kinplace::detail {
namespace {

/// What a set of entities asks of nodes that each hold at most `limit`.
struct Demand {
  Weight weight = 0;
  EntityIndex members = 0;
  EntityIndex over_half = 0;  ///< Members so heavy that no two share a node.

  void add(Weight member, Weight limit) {
    weight += member;
    ++members;
    over_half += member > limit / 2 ? 1 : 0;
  }

  /// How many nodes beyond the first the set must span.
  [[nodiscard]] Weight extra_nodes(Weight limit) const {
    if (weight <= limit) {
      return 0;
    }
    const Weight by_weight = (weight - 1) / std::max<Weight>(limit, 1) + 1;
    return std::min<Weight>(std::max<Weight>(by_weight, over_half), members) - 1;
  }
};

struct Component {
  Demand demand;
  Weight forced_cuts = 0;      ///< Made in families that are too heavy on their own.
  Weight cheapest_family = 0;  ///< 0 until the component has a family.
};

bool counts_parent(const HierarchyData& data, FamilyIndex family, Objective objective) {
  return objective == Objective::traffic && data.parents[family] != no_parent;
}

Labels find_components(const HierarchyData& data, Objective objective) {
  ComponentFinder finder(data.entity_count());
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (data.family_weights[family] == 0) {
      continue;
    }
    finder.join(data.children(family));
    if (counts_parent(data, family, objective)) {
      finder.join(data.parents[family], data.children(family).front());
    }
  }
  return finder.labels();
}

Demand family_demand(const HierarchyData& data, FamilyIndex family, Weight limit,
                     Objective objective) {
  Demand demand;
  for (const EntityIndex child : data.children(family)) {
    demand.add(data.weights[child], limit);
  }
  if (counts_parent(data, family, objective)) {
    demand.add(data.weights[data.parents[family]], limit);
  }
  return demand;
}

/// Whole components above half the limit need a node each, so all but `nodes` of them are cut.
Weight crowding_cost(const std::vector<Component>& components, NodeId nodes, Weight limit) {
  std::vector<Weight> costs;
  for (const Component& component : components) {
    if (component.demand.weight > limit / 2 && component.demand.weight <= limit) {
      costs.push_back(component.cheapest_family);
    }
  }
  if (std::ssize(costs) <= nodes) {
    return 0;
  }
  std::ranges::sort(costs);
  return std::accumulate(costs.begin(), costs.end() - nodes, Weight{0});
}

std::string in_user_units(const Hierarchy& hierarchy, Weight weight) {
  return Decimal{weight, hierarchy.data().weight_places}.to_string();
}

std::string oversize_cause(const Hierarchy& hierarchy, Weight limit) {
  const auto& weights = hierarchy.data().weights;
  const auto count = std::ranges::count_if(weights, [&](Weight w) { return w > limit; });
  if (count == 0) {
    return {};
  }
  const auto heaviest = std::ranges::max_element(weights);
  return fmt::format("'{}' weighs {}, more than the limit of {} for a whole node{}",
                     hierarchy.name(static_cast<EntityIndex>(heaviest - weights.begin())),
                     in_user_units(hierarchy, *heaviest), in_user_units(hierarchy, limit),
                     count > 1 ? fmt::format(" (one of {} such entities)", count) : "");
}

/// Among the heaviest j * nodes + 1 entities, some node gets j + 1, at best the lightest ones.
std::string pigeonhole_cause(const Hierarchy& hierarchy, NodeId nodes, Weight limit) {
  std::vector<Weight> weights = hierarchy.data().weights;
  std::ranges::sort(weights, std::greater{});
  std::vector<Weight> prefix(weights.size() + 1, 0);
  std::partial_sum(weights.begin(), weights.end(), prefix.begin() + 1);
  for (std::int64_t each = 1; each * nodes < std::ssize(weights); ++each) {
    const std::int64_t count = each * nodes + 1;
    if (prefix[count] - prefix[count - each - 1] > limit) {
      return fmt::format(
          "the {} heaviest entities, of weight {} or more, need more than {} nodes: at most {} of "
          "them fit{} within the limit of {}",
          count, in_user_units(hierarchy, weights[count - 1]), nodes, each, each == 1 ? "s" : "",
          in_user_units(hierarchy, limit));
    }
  }
  return {};
}

}  // namespace

// A connected component that spans p nodes has at least p - 1 cuts among its families. Those that
// heavy families force are paid at their own weight, and the rest at the component's cheapest.
Weight lower_bound(const HierarchyData& data, NodeId nodes, Weight limit, Objective objective) {
  const Labels labels = find_components(data, objective);
  std::vector<Component> components(labels.count);
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    components[labels.of[entity]].demand.add(data.weights[entity], limit);
  }
  Weight bound = 0;
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    const Weight weight = data.family_weights[family];
    const Demand demand = family_demand(data, family, limit, objective);
    if (weight == 0 || demand.members < 2) {
      continue;
    }
    Component& component = components[labels.of[data.children(family).front()]];
    component.forced_cuts += demand.extra_nodes(limit);
    bound += weight * demand.extra_nodes(limit);
    if (component.cheapest_family == 0 || weight < component.cheapest_family) {
      component.cheapest_family = weight;
    }
  }
  for (const Component& component : components) {
    const Weight further = component.demand.extra_nodes(limit) - component.forced_cuts;
    bound += std::max<Weight>(further, 0) * component.cheapest_family;
  }
  return bound + crowding_cost(components, nodes, limit);
}

std::string infeasibility_cause(const Hierarchy& hierarchy, NodeId nodes, Weight limit) {
  std::string cause = oversize_cause(hierarchy, limit);
  return cause.empty() ? pigeonhole_cause(hierarchy, nodes, limit) : cause;
}

}  // namespace kinplace::detail
