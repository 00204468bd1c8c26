#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include <kinplace/partition.hpp>

#include "balance/steps.hpp"

namespace kinplace::detail {
namespace {

Hierarchy hierarchy_of(std::span<const Load> loads, std::span<const std::int32_t> nets) {
  HierarchyBuilder builder;
  for (std::size_t cluster = 0; cluster < loads.size(); ++cluster) {
    builder.add_entity(std::to_string(cluster), std::round(loads[cluster].work * work_units));
  }
  for_each_net(nets, [&](auto pins, std::int32_t weight) { builder.add_family(pins, weight); });
  return builder.build();
}

/// Relabels a fresh plan's nodes, among those of equal speed, to keep work on its previous rank.
void match_previous_ranks(Plan& plan, std::span<const Load> loads, std::span<const double> speeds) {
  std::map<std::pair<NodeId, NodeId>, double> overlaps;
  for (std::size_t cluster = 0; cluster < loads.size(); ++cluster) {
    overlaps[{plan.node_of[cluster], loads[cluster].previous_rank}] += loads[cluster].work;
  }
  std::vector<std::pair<std::pair<NodeId, NodeId>, double>> pairs(overlaps.begin(), overlaps.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& pair) { return pair.second; });
  std::vector<NodeId> name_of(speeds.size());
  std::iota(name_of.begin(), name_of.end(), 0);
  std::vector<NodeId> bearer_of = name_of;
  std::vector<bool> is_final(speeds.size());  // indexed by the new label
  for (const auto& [pair, overlap] : pairs) {
    const auto [node, previous_rank] = pair;
    if (speeds[node] == speeds[previous_rank] && !is_final[previous_rank] &&
        !is_final[name_of[node]]) {
      const NodeId other = bearer_of[previous_rank];
      std::swap(bearer_of[name_of[node]], bearer_of[previous_rank]);
      std::swap(name_of[node], name_of[other]);
      is_final[previous_rank] = true;
    }
  }
  for (NodeId& node : plan.node_of) {
    node = name_of[node];
  }
}

/// Chooses between a replan, which moves little but keeps the old placement's faults, and a fresh
/// plan. The fresh one wins if the traffic it saves is worth its extra moves, at 100 moves for each
/// partial result saved, or half of all entities for all of the traffic.
CoarsePlan choose_plan(const Hierarchy& clusters, std::span<const Load> loads,
                       std::span<const double> speeds, double imbalance, Index entity_count) {
  std::vector<Node> nodes;
  nodes.reserve(speeds.size());
  for (const double speed : speeds) {
    nodes.push_back({.name = std::to_string(nodes.size()), .speed = speed});
  }
  const Machine machine(std::move(nodes));
  const PlanOptions options{.objective = Objective::traffic, .imbalance = imbalance};
  OldPlan old{std::vector<NodeId>(loads.size())};
  std::ranges::transform(loads, old.node_of.begin(), &Load::previous_rank);

  const Plan near = replan(clusters, machine, old, options);
  Plan fresh = make_plan(clusters, machine, options);
  match_previous_ranks(fresh, loads, speeds);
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
  const Communicator& comm = data.comm;
  std::vector<std::int32_t> nets =
      nets_between(data, contraction.cluster_of_row, contraction.cluster_count);
  CoarsePlan plan = comm.together([&] {
    return comm.is_root() ? choose_plan(hierarchy_of(contraction.loads, nets), contraction.loads,
                                        speeds, imbalance, data.entity_count)
                          : CoarsePlan{std::vector<NodeId>(contraction.cluster_count)};
  });
  comm.broadcast_bytes(std::as_writable_bytes(std::span(plan.ranks)));
  plan.paid_moves = comm.broadcast(plan.paid_moves);
  plan.nets = std::move(nets);
  return plan;
}

}  // namespace kinplace::detail
