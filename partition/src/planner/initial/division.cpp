#include "planner/initial/division.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "planner/core/contraction.hpp"

namespace kinplace::detail {
namespace {

double capacity(std::span<const Weight> limits, NodeId first, NodeId end) {
  return std::accumulate(limits.begin() + first, limits.begin() + end, 0.0);
}

/// Returns how many rounds of bisection make that many parts.
double depth(NodeId parts) {
  return static_cast<double>(std::bit_width(static_cast<std::uint32_t>(parts - 1)));
}

}  // namespace

Division::Division(const Goal& goal, double headroom)
    : goal_(&goal), headroom_(headroom), parts_{{0, goal.node_count()}} {}

Division::NodeRange Division::needed_nodes(NodeRange nodes, Weight load) const {
  NodeId end = std::clamp(goal_->occupied, nodes.first + 1, nodes.end);
  if (load > goal_->limits[nodes.first]) {
    double missing = load * (1 + headroom_) - capacity(goal_->limits, nodes.first, end);
    for (; end < nodes.end && missing > 0; ++end) {
      missing -= static_cast<double>(goal_->limits[end]);
    }
  }
  return {nodes.first, end};
}

/// Returns limits for the parts that spread the room evenly over the bisections so far and those to
/// come (Schlag and others, "k-way Hypergraph Partitioning via n-Level Recursive Bisection").
Goal Division::share_room(const VertexData& vertices, std::span<const NodeRange> parts) const {
  const auto limits_for = [&](std::span<const Weight> weights, std::span<const Weight> by_node) {
    const Weight total = std::reduce(weights.begin(), weights.end());
    double room = 0;
    NodeId nodes = 0;
    for (const NodeRange& part : parts) {
      room += capacity(by_node, part.first, part.end);
      nodes += part.size();
    }
    const double ratio = std::max(room / std::max<Weight>(total, 1), 1e-9);
    std::vector<Weight> limits;
    for (const NodeRange& part : parts) {
      const double kept = ratio < 1 ? 1 : depth(part.size()) / std::max(depth(nodes), 1.0);
      const double most = capacity(by_node, part.first, part.end) / std::pow(ratio, kept);
      limits.push_back(kept == 0 && part.size() == 1
                           ? std::min(by_node[part.first], total)
                           : static_cast<Weight>(std::min<double>(std::ceil(most), total)));
    }
    return limits;
  };
  Goal goal{limits_for(vertices.weights, goal_->limits)};
  for (std::size_t column = 0; column < vertices.columns.size(); ++column) {
    goal.column_limits.push_back(
        limits_for(vertices.columns[column], goal_->column_limits[column]));
  }
  return goal;
}

Goal Division::goal_for(const Hypergraph& graph) const {
  if (is_complete()) {
    return *goal_;
  }
  Goal goal = share_room(graph.vertices(), parts_);
  goal.occupied = static_cast<NodeId>(std::ranges::count_if(
      parts_, [&](const NodeRange& part) { return part.first < goal_->occupied; }));
  return goal;
}

std::vector<Division::NodeRange> Division::halve(const Hypergraph& part, NodeRange nodes,
                                                 const BisectionEffort& effort,
                                                 const Random& random, Assignment& sides) const {
  nodes = part.columns().empty() ? needed_nodes(nodes, part.total_weight()) : nodes;
  if (nodes.size() == 1) {
    return {nodes};
  }
  const NodeId middle = nodes.first + nodes.size() / 2;
  std::vector<NodeRange> halves{{nodes.first, middle}, {middle, nodes.end}};
  if (part.vertex_count() > 1) {
    Goal goal = share_room(part.vertices(), halves);
    for (Weight& limit : goal.limits) {
      limit = std::min(limit, part.total_weight() - 1);  // neither side may take all
    }
    sides = bisect(part, goal, effort, random);
  }
  return halves;
}

Assignment Division::bisect_parts(const Hypergraph& graph, Assignment part_of,
                                  const BisectionEffort& effort, Random& random) {
  Labels labels{std::move(part_of), part_count()};
  const Subgraphs subgraphs(graph, labels);
  const Random streams = random.fork();
  std::vector<std::vector<NodeRange>> halves(labels.count);
  std::vector<Assignment> sides(labels.count);
  for_each_task(labels.count, [&](NodeId part) {
    halves[part] = parts_[part].size() == 1 ? std::vector{parts_[part]}
                                            : halve(subgraphs.extract(part), parts_[part], effort,
                                                    streams.branch(part), sides[part]);
  });
  parts_.clear();
  std::vector<NodeId> first_half;
  for (const std::vector<NodeRange>& ranges : halves) {
    first_half.push_back(static_cast<NodeId>(parts_.size()));
    parts_.insert(parts_.end(), ranges.begin(), ranges.end());
  }
  const bool is_last = std::ranges::all_of(parts_, [](NodeRange part) { return part.size() == 1; });
  const auto relabel = [&](NodeId part) {
    const std::span<const Vertex> members = subgraphs.members(part);
    for (std::size_t at = 0; at < members.size(); ++at) {
      const NodeId half = first_half[part] + (sides[part].empty() ? 0 : sides[part][at]);
      labels.of[members[at]] = is_last ? parts_[half].first : half;
    }
  };
  for_each_index(labels.count, relabel, graph.vertex_count() < light_chunk ? labels.count : 1);
  if (is_last) {
    parts_.clear();
  }
  return std::move(labels.of);
}

}  // namespace kinplace::detail
