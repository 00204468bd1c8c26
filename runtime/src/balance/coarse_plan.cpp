#include "balance/coarse_plan.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include <kinplace/partition.hpp>

#include "exact/long_sum.hpp"

namespace kinplace::detail {
namespace {

/// How many families or links join each set of clusters.
using Nets = std::map<std::vector<std::int32_t>, std::int32_t>;

/// A cluster that holds children of a parent, but not that parent.
struct Member {
  Place parent;
  std::int32_t cluster = 0;

  friend auto operator<=>(const Member&, const Member&) = default;
};

/// Collective. The members of this rank's parents' families, from all ranks.
std::vector<Member> gather_members(const DistributionData& data,
                                   const std::vector<std::int32_t>& clusters) {
  const Share& share = data.share;
  const std::vector<std::int32_t> of_parents =
      fetch(data.comm, share.parent_places, [&](std::int32_t row) { return clusters[row]; });
  const std::vector<Member> members = data.comm.together([&] {
    std::vector<Member> own;
    for (Index family = 0; family < share.children.count(); ++family) {
      for (const std::int32_t row : share.children[family]) {
        const Member member{share.parent_places[family], clusters[row]};
        if (member.cluster != of_parents[family] && (own.empty() || own.back() != member)) {
          own.push_back(member);
        }
      }
    }
    return own;
  });
  return send_each(data.comm, members, [](const Member& member) { return member.parent.rank; });
}

void add_family_nets(std::vector<Member> members, const std::vector<std::int32_t>& clusters,
                     Nets& nets) {
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  for (auto member = members.begin(); member != members.end();) {
    const Place parent = member->parent;
    std::vector<std::int32_t> pins{clusters[parent.row]};
    for (; member != members.end() && member->parent == parent; ++member) {
      pins.push_back(member->cluster);
    }
    std::ranges::sort(pins);
    ++nets[pins];
  }
}

/// Collective.
Nets find_nets(const DistributionData& data, const std::vector<std::int32_t>& clusters) {
  std::vector<Member> members = gather_members(data, clusters);
  const std::vector<std::int32_t> of_ghosts =
      data.halo.ask([&](std::int32_t row) { return clusters[row]; });
  return data.comm.together([&] {
    Nets nets;
    add_family_nets(std::move(members), clusters, nets);
    const Index count = data.share.entity_count();
    std::vector<std::int32_t> pins;
    for (Index row = 0; row < count; ++row) {
      for (const std::int32_t other : data.share.neighbours[row]) {
        const std::int32_t cluster = other < count ? clusters[other] : of_ghosts[other - count];
        if (cluster != clusters[row]) {
          pins = {std::min(cluster, clusters[row]), std::max(cluster, clusters[row])};
          ++nets[pins];
        }
      }
    }
    return nets;
  });
}

/// Collective. The nets of all ranks on rank 0, each as its weight, its size and its pins. Where
/// links run everywhere, only the heaviest go, so that the problem stays small.
std::vector<std::int32_t> gather_nets(const Communicator& comm, const Nets& nets, Index most_pins) {
  Index own_pins = 0;
  for (const auto& [pins, weight] : nets) {
    own_pins += std::ssize(pins);
  }
  const Index all_pins = std::max(comm.combine(own_pins, MPI_SUM), most_pins);
  const std::vector<std::int32_t> message = comm.together([&] {
    std::vector<const Nets::value_type*> heaviest;
    for (const auto& net : nets) {
      heaviest.push_back(&net);
    }
    // Ties are scattered, or the clusters with low numbers would keep all their nets.
    std::ranges::stable_sort(heaviest, {}, [](const auto* net) {
      return std::pair(-net->second, scramble(std::int64_t{net->first[0]} << 32 | net->first[1]));
    });
    std::vector<std::int32_t> words;
    auto room = static_cast<Index>(Int128{own_pins} * most_pins / all_pins);
    for (const auto* net : heaviest) {
      if (const auto& [pins, weight] = *net; std::ssize(pins) <= room) {
        room -= std::ssize(pins);
        words.insert(words.end(), {weight, static_cast<std::int32_t>(pins.size())});
        words.insert(words.end(), pins.begin(), pins.end());
      }
    }
    return words;
  });
  DeferredError error;
  std::vector<std::int32_t> all = comm.gather(message, error);
  error.raise_everywhere(comm.get());
  return all;
}

Hierarchy hierarchy_of(std::span<const Load> loads, std::span<const std::int32_t> nets) {
  constexpr double units = 1e12;  // in all the work
  HierarchyBuilder builder;
  for (std::size_t cluster = 0; cluster < loads.size(); ++cluster) {
    builder.add_entity(std::to_string(cluster), std::round(loads[cluster].work * units));
  }
  for (; !nets.empty(); nets = nets.subspan(2 + nets[1])) {
    builder.add_family(nets.subspan(2, nets[1]), nets[0]);
  }
  return builder.build();
}

/// Renames the nodes of a fresh plan, among those of one speed, so that much work stays at home.
void match_homes(Plan& plan, std::span<const Load> loads, std::span<const double> speeds) {
  std::map<std::pair<NodeId, NodeId>, double> overlaps;
  for (std::size_t cluster = 0; cluster < loads.size(); ++cluster) {
    overlaps[{plan.node_of[cluster], loads[cluster].home}] += loads[cluster].work;
  }
  std::vector<std::pair<std::pair<NodeId, NodeId>, double>> pairs(overlaps.begin(), overlaps.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& pair) { return pair.second; });
  std::vector<NodeId> name_of(speeds.size());
  std::iota(name_of.begin(), name_of.end(), 0);
  std::vector<NodeId> bearer_of = name_of;
  std::vector<bool> is_final(speeds.size());  // by name
  for (const auto& [pair, overlap] : pairs) {
    const auto [node, home] = pair;
    if (speeds[node] == speeds[home] && !is_final[home] && !is_final[name_of[node]]) {
      const NodeId other = bearer_of[home];
      std::swap(bearer_of[name_of[node]], bearer_of[home]);
      std::swap(name_of[node], name_of[other]);
      is_final[home] = true;
    }
  }
  for (NodeId& node : plan.node_of) {
    node = name_of[node];
  }
}

/// A replan moves little, but keeps the faults of the old placement. A fresh plan is taken instead
/// where the traffic that it saves is worth its further moves: a hundred for each partial, or half
/// of all entities for all the traffic.
CoarsePlan choose_plan(const Hierarchy& clusters, std::span<const Load> loads,
                       std::span<const double> speeds, double imbalance, Index entity_count) {
  constexpr double moves_per_partial = 100;
  std::vector<Node> nodes;
  nodes.reserve(speeds.size());
  for (const double speed : speeds) {
    nodes.push_back({.name = std::to_string(nodes.size()), .speed = speed});
  }
  const Machine machine(std::move(nodes));
  const PlanOptions options{.objective = Objective::traffic, .imbalance = imbalance};
  OldPlan old{std::vector<NodeId>(loads.size())};
  std::ranges::transform(loads, old.node_of.begin(), &Load::home);

  const Plan near = replan(clusters, machine, old, options);
  Plan fresh = make_plan(clusters, machine, options);
  match_homes(fresh, loads, speeds);
  const Score of_near = score_plan(clusters, machine, near, options);
  const Score of_fresh = score_plan(clusters, machine, fresh, options);
  const double further_moves =
      (count_moves(clusters, old, fresh).fraction - count_moves(clusters, old, near).fraction) *
      static_cast<double>(entity_count);
  const double saved = of_near.traffic.to_double() - of_fresh.traffic.to_double();
  if (of_near.balanced != of_fresh.balanced) {
    return {of_near.balanced ? near.node_of : fresh.node_of};
  }
  const double part_saved = saved / (of_near.traffic.to_double() + machine.node_count());
  const double worth =
      std::max(saved * moves_per_partial, part_saved * static_cast<double>(entity_count) / 2);
  return saved > 0 && worth > further_moves
             ? CoarsePlan{fresh.node_of, static_cast<Index>(std::max(further_moves, 0.0))}
             : CoarsePlan{near.node_of};
}

}  // namespace

CoarsePlan plan_clusters(const DistributionData& data, const Contraction& contraction,
                         std::span<const double> speeds, double imbalance) {
  constexpr Index pins_per_cluster = 32;
  const Communicator& comm = data.comm;
  const std::vector<std::int32_t> nets =
      gather_nets(comm, find_nets(data, contraction.cluster_of_row),
                  pins_per_cluster * contraction.cluster_count);
  CoarsePlan plan = comm.together([&] {
    return comm.is_root() ? choose_plan(hierarchy_of(contraction.loads, nets), contraction.loads,
                                        speeds, imbalance, data.entity_count)
                          : CoarsePlan{std::vector<NodeId>(contraction.cluster_count)};
  });
  comm.broadcast_bytes(std::as_writable_bytes(std::span(plan.ranks)));
  plan.paid_moves = comm.broadcast(plan.paid_moves);
  return plan;
}

}  // namespace kinplace::detail
