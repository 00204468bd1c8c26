#include "score/census.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "model/disjoint_sets.hpp"
#include "model/limits.hpp"
#include "model/threads.hpp"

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

  /// Returns how many nodes beyond the first the set must span.
  [[nodiscard]] Weight extra_nodes(const Capacity& capacity) const {
    if (weight <= capacity.largest()) {
      return 0;
    }
    const Weight by_weight = capacity.nodes_for(weight);
    return std::min<Weight>(std::max<Weight>(by_weight, over_half), members) - 1;
  }
};

/// The figures of one connected component.
struct Tally {
  Demand demand;
  Weight forced_cuts = 0;  ///< The splits in families that are too heavy for one node.
  Weight forced_cost = 0;
  Weight cheapest_family = weight_ceiling;
  Weight dearest_family = 0;
  std::int64_t joins = 0;  ///< The sum over its families of their members less one.

  void add_family(Weight weight, std::int64_t members, Weight cuts) {
    forced_cuts += cuts;
    forced_cost += weight * cuts;
    cheapest_family = std::min(cheapest_family, weight);
    dearest_family = std::max(dearest_family, weight);
    joins += members - 1;
  }

  /// A component that spans p nodes has at least p - 1 splits among its families. Splits that heavy
  /// families force cost their own weight, and the rest the component's least weight.
  [[nodiscard]] Census::Component verdict(const Capacity& capacity) const {
    const Weight cuts = demand.extra_nodes(capacity);
    const bool has_cycle = joins >= demand.members;
    return {.weight = demand.weight,
            .cost = forced_cost + std::max<Weight>(cuts - forced_cuts, 0) * cheapest_family,
            .is_loose = cuts > 0 && (has_cycle || cheapest_family < dearest_family)};
  }
};

/// The greatest number of whole components per node for which `crowding_cost` is tried.
constexpr int most_each = 32;

/// Joins the members of each family in `sets`, and returns the cuts that each family must have.
std::vector<NodeId> join_members(const BoundProblem& problem, const Capacity& capacity, int threads,
                                 DisjointSets& sets) {
  std::vector<NodeId> forced_cuts(problem.data.family_count());
  for_ranges(problem.data.family_count(), threads, [&](FamilyIndex begin, FamilyIndex end) {
    for (FamilyIndex family = begin; family < end; ++family) {
      if (problem.can_cost(family)) {
        Demand demand;
        const EntityIndex first = problem.first_member(family);
        problem.for_members(family, [&](EntityIndex member) {
          demand.add(problem.weights[member], capacity.largest());
          sets.join(member, first);
        });
        forced_cuts[family] = static_cast<NodeId>(demand.extra_nodes(capacity));
      }
    }
  });
  return forced_cuts;
}

/// Fills `component_of`, and returns the components that matter, with their entities counted.
std::vector<Tally> list_components(const std::vector<Weight>& weights, Weight limit,
                                   DisjointSets& sets, std::vector<std::int32_t>& component_of) {
  const auto count = static_cast<EntityIndex>(weights.size());
  std::vector<Weight> set_weights(count);
  component_of.resize(count);
  for (EntityIndex entity = 0; entity < count; ++entity) {
    component_of[entity] = sets.find(entity);
    set_weights[component_of[entity]] += weights[entity];
  }
  // A set is named by its least entity, so that one gets its final label before the others.
  std::vector<Tally> tallies;
  for (EntityIndex entity = 0; entity < count; ++entity) {
    std::int32_t& label = component_of[entity];
    if (label != entity) {
      label = component_of[label];
    } else if (set_weights[entity] > limit / (most_each + 1)) {
      label = static_cast<std::int32_t>(tallies.size());
      tallies.emplace_back();
    } else {
      label = Census::unlisted;
    }
    if (label != Census::unlisted) {
      tallies[label].demand.add(weights[entity], limit);
    }
  }
  return tallies;
}

/// Bounds the cost of components that fit a node but find no room. A node holds at most `each`
/// whole ones above limit / (`each` + 1), so the others are split, cheapest first.
Weight crowding_cost(const std::vector<Tally>& components, NodeId nodes, Weight limit, int each) {
  const Weight least = limit / (each + 1);
  std::int64_t places = std::int64_t{each} * nodes;
  std::vector<Weight> costs;
  for (const Tally& component : components) {
    if (component.demand.weight <= least || component.demand.weight > limit) {
      continue;
    }
    if (component.joins == 0) {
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

}  // namespace

Census take_census(const BoundProblem& problem, int threads) {
  const HierarchyData& data = problem.data;
  const Capacity capacity(problem.limits);
  DisjointSets sets(data.entity_count());
  Census census;
  census.forced_cuts = join_members(problem, capacity, threads, sets);
  std::vector<Tally> tallies =
      list_components(problem.weights, capacity.largest(), sets, census.component_of);
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (const auto component = census.component_of_family(problem, family);
        component != Census::unlisted) {
      tallies[component].add_family(data.family_weights[family], problem.member_count(family),
                                    census.forced_cuts[family]);
    }
  }
  for (const Tally& tally : tallies) {
    census.components.push_back(tally.verdict(capacity));
  }
  const auto nodes = static_cast<NodeId>(problem.limits.size());
  for (int each = 1; each <= most_each; ++each) {
    census.crowding_cost =
        std::max(census.crowding_cost, crowding_cost(tallies, nodes, capacity.largest(), each));
  }
  return census;
}

}  // namespace kinplace::detail
