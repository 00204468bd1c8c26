#include "score/census.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "model/disjoint_sets.hpp"
#include "model/huge_pages.hpp"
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
struct NodeTally {
  Demand demand{};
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

  void add_families_of(const NodeTally& other) {
    forced_cuts += other.forced_cuts;
    forced_cost += other.forced_cost;
    cheapest_family = std::min(cheapest_family, other.cheapest_family);
    dearest_family = std::max(dearest_family, other.dearest_family);
    joins += other.joins;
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

/// Returns the connected component of each entity. They are numbered in the order of the entities.
std::vector<std::int32_t> label_components(const BoundProblem& problem, int threads) {
  const HierarchyData& data = problem.data;
  DisjointSets sets(data.entity_count());
  for_ranges(data.family_count(), threads, [&](FamilyIndex begin, FamilyIndex end) {
    for (FamilyIndex family = begin; family < end; ++family) {
      if (data.family_weights[family] > 0) {
        const std::span<const EntityIndex> children = data.children(family);
        for (const EntityIndex child : children.subspan(1)) {
          sets.join(child, children[0]);
        }
        if (problem.counts_parent(family)) {
          sets.join(data.parents[family], children[0]);
        }
      }
    }
  });
  return std::move(sets).labels();
}

/// Returns the components that matter, with their entities counted, and renumbers `component_of`.
std::vector<NodeTally> list_components(const std::vector<Weight>& weights, Weight limit,
                                       std::vector<std::int32_t>& component_of) {
  std::vector<Demand> demands;
  for (std::size_t entity = 0; entity < weights.size();) {
    const std::int32_t component = component_of[entity];
    demands.resize(std::max<std::size_t>(demands.size(), component + 1));
    Demand demand = demands[component];
    for (; entity < weights.size() && component_of[entity] == component; ++entity) {
      demand.add(weights[entity], limit);
    }
    demands[component] = demand;
  }
  std::vector<NodeTally> tallies;
  std::vector<std::int32_t> positions(demands.size(), Census::unlisted);
  for (std::size_t component = 0; component < demands.size(); ++component) {
    if (demands[component].weight > limit / (most_each + 1)) {
      positions[component] = static_cast<std::int32_t>(tallies.size());
      tallies.push_back({.demand = demands[component]});
    }
  }
  if (tallies.size() < demands.size()) {
    std::ranges::transform(component_of, component_of.begin(),
                           [&](std::int32_t old) { return positions[old]; });
  }
  return tallies;
}

/// Adds each family to its component's tally, and fills the census's `forced_cuts`.
void tally_families(const BoundProblem& problem, const Capacity& capacity, int threads,
                    Census& census, std::vector<NodeTally>& tallies) {
  const Weight heaviest = problem.weights.empty() ? 0 : std::ranges::max(problem.weights);
  const std::int64_t surely_fitting = capacity.largest() / std::max<Weight>(heaviest, 1);
  assign_huge(census.forced_cuts, problem.data.family_count(), 0, threads);
  std::mutex mutex;
  const auto tally_range = [&](FamilyIndex begin, FamilyIndex end) {
    std::vector<NodeTally> own(tallies.size());
    for (FamilyIndex family = begin; family < end; ++family) {
      const std::int32_t component = census.component_of_family(problem, family);
      if (component == Census::unlisted) {
        continue;
      }
      const std::int64_t members = problem.member_count(family);
      if (members > surely_fitting) {
        Demand demand;
        problem.for_members(family, [&](EntityIndex member) {
          demand.add(problem.weights[member], capacity.largest());
        });
        census.forced_cuts[family] = static_cast<NodeId>(demand.extra_nodes(capacity));
      }
      own[component].add_family(problem.data.family_weights[family], members,
                                census.forced_cuts[family]);
    }
    const std::scoped_lock lock(mutex);
    for (std::size_t component = 0; component < own.size(); ++component) {
      tallies[component].add_families_of(own[component]);
    }
  };
  for_ranges(problem.data.family_count(), threads, tally_range,
             std::max(static_cast<int>(tallies.size()), 1 << 15));
}

/// Bounds the cost of components that fit a node but find no room. A node holds at most `each`
/// whole ones above limit / (`each` + 1), so the others are split, cheapest first.
Weight crowding_cost(const std::vector<NodeTally>& components, NodeId nodes, Weight limit,
                     int each) {
  const Weight least = limit / (each + 1);
  std::int64_t places = std::int64_t{each} * nodes;
  std::vector<Weight> costs;
  for (const NodeTally& component : components) {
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
  const Capacity capacity(problem.limits);
  Census census;
  census.component_of = label_components(problem, threads);
  std::vector<NodeTally> tallies =
      list_components(problem.weights, capacity.largest(), census.component_of);
  tally_families(problem, capacity, threads, census, tallies);
  for (const NodeTally& tally : tallies) {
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
