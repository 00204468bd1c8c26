#include "report/traffic.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

std::vector<Holder> holders_of(std::span<const EntityIndex> children, const Plan& plan) {
  std::vector<NodeId> nodes(children.size());
  std::ranges::transform(children, nodes.begin(), [&](auto child) { return plan.node_of[child]; });
  std::ranges::sort(nodes);
  std::vector<Holder> holders;
  for (const NodeId node : nodes) {
    if (holders.empty() || holders.back().node != node) {
      holders.push_back({.node = node});
    }
    ++holders.back().children;
  }
  std::ranges::sort(holders, {}, [](Holder one) { return std::pair(-one.children, one.node); });
  return holders;
}

Traffic traffic_of(const HierarchyData& data, const Plan& plan) {
  Traffic traffic;
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    const std::vector<Holder> holders = holders_of(data.children(family), plan);
    traffic.holders.push_back(static_cast<NodeId>(holders.size()));
    const EntityIndex parent = data.parents[family];
    const NodeId target = parent == no_parent ? holders.front().node : plan.node_of[parent];
    const Weight weight = data.family_weights[family];
    for (const Holder& holder : holders) {
      if (holder.node != target && weight > 0) {
        traffic.links.push_back(
            {std::min(holder.node, target), std::max(holder.node, target), weight});
      }
    }
  }
  traffic.links = between_groups(std::move(traffic.links), 1);
  return traffic;
}

std::vector<NodePair> between_groups(std::vector<NodePair> links, NodeId size) {
  for (NodePair& link : links) {
    link.first /= size;
    link.second /= size;
  }
  const auto ends = [](const NodePair& link) { return std::pair(link.first, link.second); };
  std::ranges::sort(links, {}, ends);
  std::vector<NodePair> sums;
  for (const NodePair& link : links) {
    if (!sums.empty() && ends(sums.back()) == ends(link)) {
      sums.back().traffic += link.traffic;
    } else {
      sums.push_back(link);
    }
  }
  return sums;
}

}  // namespace kinplace::detail
