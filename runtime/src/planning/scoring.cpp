#include "planning/scoring.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/family_homes.hpp"
#include "planning/samples.hpp"

namespace kinplace::detail {
namespace {

/// Some children of a parent, which are on one node.
struct SiblingGroup {
  /// The parent's number or, once the group is sent, its row on its family's rank.
  std::int64_t parent : 38;
  std::int64_t node : 26;
  Weight weight;
};

/// Collective. Returns the groups of each row of `homes`. Children that a cache finds together are
/// sent as one group, so a large family does not swamp its rank.
Lists<SiblingGroup> gather_groups(const BlockData& blocks, const FamilyHomes& homes,
                                  const Plan& plan) {
  const Communicator& comm = blocks.comm;
  const Mail<SiblingGroup> arrived = exchange_mail(comm, comm.together([&] {
    Mail<SiblingGroup> mail(comm.size());
    const auto post = [&](const SiblingGroup& group) {
      if (group.parent >= 0) {
        const VertexKey home = homes.of(group.parent);
        mail[rank_of(home)].push_back({row_in(home), group.node, group.weight});
      }
    };
    // Near parents get near slots, and do not collide.
    const auto bits = std::bit_width(blocks.parents.items.size() / 4);
    std::vector<SiblingGroup> recent(std::size_t{1} << bits, {-1, 0, 0});
    const std::vector<Weight>& weights = blocks.block.data().weights;
    for (EntityIndex child = 0; child < blocks.parents.count(); ++child) {
      for (const EntityId parent : blocks.parents[child]) {
        const NodeId node = plan.node_of[child];
        SiblingGroup& slot =
            recent[(parent + (parent >> bits) + node * Index{40503}) & (recent.size() - 1)];
        if (slot.parent != parent || slot.node != node) {
          post(std::exchange(slot, {parent, node, 0}));
        }
        slot.weight += weights[child];
      }
    }
    std::ranges::for_each(recent, post);
    return mail;
  }));
  return comm.together([&] {
    return Lists<SiblingGroup>(homes.row_count(), [&](const auto& add) {
      for (const std::vector<SiblingGroup>& groups : arrived) {
        std::ranges::for_each(groups, [&](const SiblingGroup& group) { add(group.parent, group); });
      }
    });
  });
}

/// The families that this rank scores, and the nodes of their members.
struct PlacedFamilies {
  const BlockData& blocks;
  const Plan& plan;
  FamilyHomes homes{blocks};
  Lists<SiblingGroup> groups = gather_groups(blocks, homes, plan);
  std::vector<EntityId> parents =
      blocks.comm.together([this] { return homes.keep_families(groups); });
  std::vector<NodeId> parent_nodes = values_of(blocks, parents, plan.node_of);
  std::vector<Weight> weights = homes.weights_of(parents);
  std::vector<NodeId> member_nodes = values_of(blocks, blocks.nets.items, plan.node_of);

  [[nodiscard]] Weight weight(Index family) const { return weights.empty() ? 1 : weights[family]; }

  /// Collective. Returns the splits and strays between nodes, or between `hosts` if there are any.
  [[nodiscard]] std::array<Weight, 2> cost(NodeId nodes, std::span<const int> hosts = {}) const {
    auto last_family = blocks.comm.together([&] { return std::vector<Index>(nodes, -1); });
    const auto is_new = [&](NodeId node, Index family) {
      return std::exchange(last_family[hosts.empty() ? node : hosts[node]], family) != family;
    };
    std::array<Weight, 2> cost{};
    for (Index family = 0; family < groups.count(); ++family) {
      const auto holders = std::ranges::count_if(
          groups[family], [&](const SiblingGroup& group) { return is_new(group.node, family); });
      cost[0] += (holders - 1) * weight(family);
      cost[1] += is_new(parent_nodes[family], family) ? weight(family) : 0;
    }
    for (Index net = 0; net < blocks.nets.count(); ++net) {
      const auto holders =
          std::count_if(member_nodes.begin() + blocks.nets.offsets[net],
                        member_nodes.begin() + blocks.nets.offsets[net + 1],
                        [&](NodeId node) { return is_new(node, groups.count() + net); });
      cost[0] += (holders - 1) * blocks.net_weights[net];
    }
    combine_all(blocks.comm, cost);
    return cost;
  }

  /// Collective. Returns a lower bound on the cost under this limit on the first weight. A family
  /// that is too heavy for p nodes has p splits. Without nets, every piece of the hierarchy either
  /// holds a root or costs some traffic.
  [[nodiscard]] Weight lower_bound(Objective objective, Weight total, Weight limit) const {
    const auto pieces = [&](Weight load) { return (load - 1) / std::max<Weight>(limit, 1) + 1; };
    std::array<Weight, 3> sums{0, 0, blocks.nets.count()};
    auto& [forced, roots, nets] = sums;
    Weight cheapest = std::numeric_limits<Weight>::max();
    for (Index family = 0; family < groups.count(); ++family) {
      Weight load = 0;
      std::ranges::for_each(groups[family],
                            [&](const SiblingGroup& group) { load += group.weight; });
      forced += load > limit ? (pieces(load) - 1) * weight(family) : 0;
      cheapest = std::min(cheapest, weight(family));
    }
    for (Index entity = 0; entity < blocks.parents.count(); ++entity) {
      roots += blocks.parents[entity].empty() ? 1 : 0;
    }
    combine_all(blocks.comm, sums);
    cheapest = blocks.comm.combine(cheapest, MPI_MIN);
    const bool counts_pieces =
        objective == Objective::traffic && nets == 0 && pieces(total) > roots;
    return counts_pieces ? std::max(forced, (pieces(total) - roots) * cheapest) : forced;
  }
};

/// Collective. Returns each node's load in each weight, and last its number of entities.
Columns loads_of(const BlockData& blocks, const Plan& plan, NodeId nodes) {
  const HierarchyData& data = blocks.block.data();
  Columns loads = blocks.comm.together(
      [&] { return Columns(data.weight_count() + 1, std::vector<Weight>(nodes)); });
  for (int which = 0; which < std::ssize(loads); ++which) {
    for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
      loads[which][plan.node_of[entity]] +=
          which < data.weight_count() ? data.weights_of(which)[entity] : 1;
    }
    combine_all(blocks.comm, loads[which]);
  }
  return loads;
}

/// Collective. Scores the loads on rank 0, which gets the heavy entities to explain an overload by.
void score_all_loads(const BlockData& blocks, const Machine& machine, const Plan& plan,
                     const PlanOptions& options, const Columns& loads,
                     std::span<const Weight> totals, Score& score) {
  constexpr Weight heavy_per_node = 16;
  const HierarchyData& data = blocks.block.data();
  std::vector<EntityIndex> heavy;
  std::vector<NodeId> nodes;
  blocks.comm.together([&] {
    std::vector<Weight> least(totals.begin(), totals.end());
    std::ranges::for_each(least,
                          [&](Weight& one) { one /= heavy_per_node * machine.node_count(); });
    for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
      for (int which = 0; which < data.weight_count(); ++which) {
        if (data.weights_of(which)[entity] > least[which]) {
          heavy.push_back(entity);
          nodes.push_back(plan.node_of[entity]);
          break;
        }
      }
    }
  });
  const Hierarchy sample = gather_sample(blocks, heavy);
  const Plan sample_plan{gather_on_all(blocks.comm, nodes)};
  blocks.comm.together([&] { score_loads(sample, machine, sample_plan, options, score, loads); });
}

}  // namespace

Weight traffic_of(const BlockData& blocks, const Plan& plan, NodeId nodes) {
  const auto [splits, strays] = PlacedFamilies{blocks, plan}.cost(nodes);
  return splits + strays;
}

Score score_across_ranks(const BlockData& blocks, const Machine& machine, const Plan& plan,
                         const PlanOptions& options) {
  const Communicator& comm = blocks.comm;
  const NodeId nodes = machine.node_count();
  const int places = blocks.family_weight_places;
  const PlacedFamilies families{blocks, plan};
  const auto [splits, strays] = families.cost(nodes);
  Columns loads = loads_of(blocks, plan, nodes);
  Score score{.splits = {splits, places},
              .strays = {strays, places},
              .traffic = {splits + strays, places},
              .empty_nodes = static_cast<NodeId>(std::ranges::count(loads.back(), 0)),
              .broken_constraint = find_broken_constraint(blocks, machine, plan)};
  loads.pop_back();
  std::vector<Weight> totals;
  const NodeLimits limits = comm.together([&] {
    std::ranges::for_each(loads,
                          [&](auto& of) { totals.push_back(std::reduce(of.begin(), of.end())); });
    return limits_of(totals, machine, options);
  });
  score_all_loads(blocks, machine, plan, options, loads, totals, score);
  if (score.balanced) {
    const Weight bound =
        families.lower_bound(options.objective, totals[0], std::ranges::max(limits.most[0]));
    const Weight cost = options.objective == Objective::traffic ? splits + strays : splits;
    score.lower_bound = Decimal{bound, places};
    score.optimal = bound == cost;
    score.bound_is_loose = bound < (cost + 3) / 4;
  }
  if (!limits.hosts.empty()) {
    const auto [host_splits, host_strays] = families.cost(nodes, limits.hosts);
    score.host_splits = Decimal{host_splits, places};
    score.host_traffic = Decimal{host_splits + host_strays, places};
  }
  return score;
}

}  // namespace kinplace::detail
