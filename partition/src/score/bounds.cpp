#include "score/bounds.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/score.hpp>

#include "model/limits.hpp"
#include "model/prefetch.hpp"
#include "planner/core/components.hpp"

namespace kinplace::detail {
namespace {

/// The nodes' load limits, arranged to tell how many nodes a weight needs.
class Capacity {
 public:
  explicit Capacity(std::vector<Weight> limits) : sums_(std::move(limits)) {
    std::ranges::sort(sums_, std::greater{});
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin(), [](Weight sum, Weight limit) {
      return sum + std::min(limit, weight_ceiling - sum);
    });
  }

  [[nodiscard]] Weight largest() const { return sums_.front(); }
  /// Returns the fewest nodes that can hold this weight together.
  [[nodiscard]] Weight nodes_for(Weight weight) const {
    return std::ranges::lower_bound(sums_, weight) - sums_.begin() + 1;
  }

 private:
  std::vector<Weight> sums_;  ///< Prefix sums of the limits, largest first.
};

/// The weight and size of a set of entities, which bound the number of nodes that it needs.
struct Demand {
  Weight weight = 0;
  EntityIndex members = 0;
  EntityIndex over_half = 0;  ///< Members so heavy that no two share a node.

  void add(Weight member, Weight limit) {
    weight += member;
    ++members;
    over_half += member > limit / 2 ? 1 : 0;
  }

  void add(const Demand& other) {
    weight += other.weight;
    members += other.members;
    over_half += other.over_half;
  }

  /// Returns how many nodes beyond the first the set must span.
  [[nodiscard]] Weight extra_nodes(const Capacity& capacity) const {
    if (weight <= capacity.largest()) {
      return 0;
    }
    const Weight by_weight = capacity.nodes_for(weight);
    return std::min<Weight>(std::max<Weight>(by_weight, over_half), members) - 1;
  }
};

struct Component {
  Demand demand;
  Weight forced_cuts = 0;      ///< The splits in families that are too heavy for one node.
  Weight cheapest_family = 0;  ///< The least family weight, or 0 if there is no family.

  void add(const Component& other) {
    demand.add(other.demand);
    forced_cuts += other.forced_cuts;
    if (cheapest_family == 0 ||
        (other.cheapest_family > 0 && other.cheapest_family < cheapest_family)) {
      cheapest_family = other.cheapest_family;
    }
  }
};

/// The greatest number of whole components per node for which `crowding_cost` is tried.
constexpr int most_each = 32;

/// Finds connected components by union-find on families. An entity in several families adds its
/// weight only to the one with the lowest index.
class Census {
 public:
  Census(const HierarchyData& data, const Capacity& capacity, Objective objective)
      : data_(data),
        capacity_(capacity),
        limit_(capacity.largest()),
        owner_(data.entity_count(), unlabelled),
        parts_(data.family_count()),
        finder_(data.family_count()) {
    for (FamilyIndex family = 0; family < data.family_count(); ++family) {
      if (data.family_weights[family] > 0) {
        count(family, objective == Objective::traffic ? data.parents[family] : no_parent);
      }
    }
  }

  /// Returns the cost of the splits in families that are too heavy for one node.
  [[nodiscard]] Weight forced_cost() const { return forced_cost_; }

  /// Returns the components, except for those that are too light to affect the bound.
  [[nodiscard]] std::vector<Component> heavy_components() {
    const Labels labels = finder_.labels();
    std::vector<Component> components(labels.count);
    for (FamilyIndex family = 0; family < data_.family_count(); ++family) {
      components[labels.of[family]].add(parts_[family]);
    }
    const Weight light = limit_ / (most_each + 1);
    std::erase_if(components, [&](const Component& one) { return one.demand.weight <= light; });
    for (EntityIndex entity = 0; entity < data_.entity_count(); ++entity) {
      if (owner_[entity] == unlabelled && data_.weights[entity] > light) {
        components.emplace_back().demand.add(data_.weights[entity], limit_);
      }
    }
    return components;
  }

 private:
  void count(FamilyIndex family, EntityIndex parent) {
    Demand demand;
    const auto meet = [&](EntityIndex member) {
      demand.add(data_.weights[member], limit_);
      if (owner_[member] == unlabelled) {
        owner_[member] = family;
        parts_[family].demand.add(data_.weights[member], limit_);
      } else {
        finder_.join(family, owner_[member]);
      }
    };
    for (const EntityIndex& child : data_.children(family)) {
      const std::size_t link = &child - data_.child_list.data();
      prefetch_ahead(owner_, data_.child_list, link);
      prefetch_ahead(data_.weights, data_.child_list, link);
      meet(child);
    }
    if (parent != no_parent) {
      meet(parent);
    }
    parts_[family].forced_cuts = demand.extra_nodes(capacity_);
    parts_[family].cheapest_family = demand.members > 1 ? data_.family_weights[family] : 0;
    forced_cost_ += data_.family_weights[family] * parts_[family].forced_cuts;
  }

  const HierarchyData& data_;
  const Capacity& capacity_;
  Weight limit_;
  std::vector<FamilyIndex> owner_;
  std::vector<Component> parts_;  ///< Each family's contribution to its component.
  ComponentFinder finder_;
  Weight forced_cost_ = 0;
};

/// Bounds the cost of components that fit a node but find no room. A node holds at most `each`
/// whole ones above limit / (`each` + 1), so the others are split, cheapest first.
Weight crowding_cost(const std::vector<Component>& components, NodeId nodes, Weight limit,
                     int each) {
  const Weight least = limit / (each + 1);
  std::int64_t places = std::int64_t{each} * nodes;
  std::vector<Weight> costs;
  for (const Component& component : components) {
    if (component.demand.weight <= least || component.demand.weight > limit) {
      continue;
    }
    if (component.cheapest_family == 0) {
      --places;
    } else {
      costs.push_back(component.cheapest_family);
    }
  }
  const std::int64_t cut = std::ssize(costs) - std::max<std::int64_t>(places, 0);
  if (cut <= 0) {
    return 0;
  }
  std::ranges::sort(costs);
  return std::accumulate(costs.begin(), costs.begin() + cut, Weight{0});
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

/// The entities' weights, heaviest first, and their prefix sums.
struct SortedWeights {
  std::vector<Weight> weights;
  std::vector<Weight> prefix;

  explicit SortedWeights(std::vector<Weight> all)
      : weights(std::move(all)), prefix(weights.size() + 1, 0) {
    std::ranges::sort(weights, std::greater{});
    std::partial_sum(weights.begin(), weights.end(), prefix.begin() + 1);
  }
};

/// Proves the limit infeasible by Martello and Toth's bin-packing bound, or returns "". Entities
/// that leave no room for another need a node each; the rest need nodes by count and by weight.
std::string bin_packing_cause(const Hierarchy& hierarchy, const SortedWeights& sorted, NodeId nodes,
                              Weight limit) {
  const auto& [weights, prefix] = sorted;
  for (std::int64_t count = nodes + 1; count <= std::ssize(weights) && weights[count - 1] > 0;
       ++count) {
    const Weight lightest = weights[count - 1];
    const auto fills_a_node = [&](Weight weight) { return weight > limit - lightest; };
    const std::int64_t alone =
        std::partition_point(weights.begin(), weights.begin() + count, fills_a_node) -
        weights.begin();
    const Weight each = limit / lightest;
    const std::int64_t needed =
        alone + std::max((count - alone + each - 1) / each,
                         (prefix[count] - prefix[alone] + limit - 1) / limit);
    if (needed > nodes) {
      return fmt::format(
          "the {} heaviest entities, of weight {} or more, need more than {} nodes within the "
          "limit "
          "of {}: {} of them leave no room for another",
          count, in_user_units(hierarchy, lightest), nodes, in_user_units(hierarchy, limit), alone);
    }
  }
  return {};
}

/// Proves the limit infeasible by the pigeonhole principle, or returns "". Among the j * nodes + 1
/// heaviest entities, some node gets j + 1, which at best are the lightest of them.
std::string pigeonhole_cause(const Hierarchy& hierarchy, const SortedWeights& sorted, NodeId nodes,
                             Weight limit) {
  const auto& [weights, prefix] = sorted;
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

// A connected component that spans p nodes has at least p - 1 splits among its families. Splits
// that heavy families force cost their own weight, and the rest the component's least weight.
Weight lower_bound(const HierarchyData& data, const std::vector<Weight>& limits,
                   Objective objective) {
  const Capacity capacity(limits);
  const auto nodes = static_cast<NodeId>(limits.size());
  Census census(data, capacity, objective);
  const std::vector<Component> components = census.heavy_components();
  Weight bound = census.forced_cost();
  for (const Component& component : components) {
    const Weight further = component.demand.extra_nodes(capacity) - component.forced_cuts;
    bound += std::max<Weight>(further, 0) * component.cheapest_family;
  }
  Weight crowding = 0;
  for (int each = 1; each <= most_each; ++each) {
    crowding = std::max(crowding, crowding_cost(components, nodes, capacity.largest(), each));
  }
  return bound + crowding;
}

std::string infeasibility_cause(const Hierarchy& hierarchy, NodeId nodes, Weight limit) {
  if (std::string cause = oversize_cause(hierarchy, limit); !cause.empty()) {
    return cause;
  }
  const SortedWeights sorted(hierarchy.data().weights);
  const std::string cause = pigeonhole_cause(hierarchy, sorted, nodes, limit);
  return cause.empty() ? bin_packing_cause(hierarchy, sorted, nodes, limit) : cause;
}

}  // namespace kinplace::detail
