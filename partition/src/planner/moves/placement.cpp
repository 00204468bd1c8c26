#include "planner/moves/placement.hpp"

#include <utility>

namespace kinplace::detail {

Placement::Placement(const Hypergraph& graph, const Goal& goal, Assignment node_of)
    : graph_(graph),
      goal_(goal),
      node_of_(std::move(node_of)),
      loads_(graph.vertices(), goal, node_of_) {
  if (graph.rules() != nullptr) {
    tracker_.emplace(tally(*graph.rules(), goal, node_of_));
  }
  if (graph.is_plain()) {
    cost_ = net_cost(graph, node_of_, goal.node_count());
  } else {
    count_shares();
  }
}

void Placement::count_shares() {
  shares_.resize(graph_.pin_count());
  spans_.resize(graph_.net_count());
  const std::int32_t chunk = std::max(graph_.chunk_of(graph_.net_count()), goal_.node_count());
  cost_ = sum_chunks(graph_.net_count(), chunk, [&](Net begin, Net end) {
    Weight cost = 0;
    std::vector<std::int64_t> latest_share(goal_.node_count(), -1);
    for (Net net = begin; net < end; ++net) {
      const std::int64_t first = graph_.first_pin(net);
      NodeId span = 0;
      for (const Vertex pin : graph_.pins(net)) {
        std::int64_t& index = latest_share[node_of_[pin]];
        if (index < first) {
          index = first + span++;
          shares_[index] = {node_of_[pin], 0, 0};
        }
        ++shares_[index].count;
        shares_[index].pin_xor ^= pin;
      }
      spans_[net] = span;
      cost += (span - 1) * graph_.net_weight(net);
    }
    return cost;
  });
}

Quality Placement::quality() const {
  Quality quality = loads_.quality();
  quality.broken = tracker_ ? tracker_->broken() : 0;
  quality.cost = cost_ + goal_.migration_cost(moved());
  quality.moved = moved();
  return quality;
}

Bitmap Placement::boundary(std::int32_t largest_share) const {
  Bitmap vertices(graph_.vertex_count());
  if (graph_.is_plain()) {
    const auto mark = [&](Vertex vertex) {
      NodeId differences = 0;
      for (const Arc& arc : graph_.arcs(vertex)) {
        differences |= node_of_[arc.to] ^ node_of_[vertex];
      }
      if (differences != 0) {
        vertices.insert(vertex);
      }
    };
    for_each_index(graph_.vertex_count(), mark, graph_.vertex_chunk());
    return vertices;
  }
  const std::int32_t chunk = std::max(graph_.chunk_of(graph_.net_count()), goal_.node_count());
  for_chunks(graph_.net_count(), chunk, [&](Net begin, Net end) {
    std::vector<std::int32_t> count_on(goal_.node_count());
    for (Net net = begin; net < end; ++net) {
      for (const Share& share : shares(net)) {
        count_on[share.node] = share.count;
      }
      for (const Vertex pin : spans_[net] > 1 ? graph_.pins(net) : std::span<const Vertex>{}) {
        if (count_on[node_of_[pin]] <= largest_share) {
          vertices.insert_shared(pin);
        }
      }
    }
  });
  return vertices;
}

}  // namespace kinplace::detail
