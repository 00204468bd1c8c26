#include "planner/moves/placement.hpp"

#include <utility>

namespace kinplace::detail {

Placement::Placement(const Hypergraph& graph, const Goal& goal, Assignment node_of)
    : graph_(graph),
      goal_(goal),
      node_of_(std::move(node_of)),
      loads_(goal.limits),
      sizes_(goal.node_count(), 0),
      shares_(graph.pin_count()),
      spans_(graph.net_count(), 0) {
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    change_load(node_of_[vertex], graph.weight(vertex), 1);
  }
  if (graph.rules() != nullptr) {
    tracker_.emplace(tally(*graph.rules(), goal, node_of_));
  }
  std::vector<std::int64_t> latest_share(goal.node_count(), -1);
  for (Net net = 0; net < graph.net_count(); ++net) {
    for (const Vertex pin : graph.pins(net)) {
      std::int64_t& index = latest_share[node_of_[pin]];
      if (index < graph.first_pin(net)) {
        index = graph.first_pin(net) + spans_[net]++;
        shares_[index].node = node_of_[pin];
      }
      ++shares_[index].count;
      shares_[index].pin_xor ^= pin;
    }
    cost_ += (spans_[net] - 1) * graph.net_weight(net);
  }
}

Quality Placement::quality() const {
  return {.broken = tracker_ ? tracker_->broken() : 0,
          .overload = overload(),
          .missing_nodes = missing_nodes(),
          .cost = cost_ + goal_.migration_cost(moved()),
          .moved = moved(),
          .peak = -std::ranges::min(rooms())};
}

std::vector<Vertex> Placement::boundary(std::int32_t largest_share) const {
  std::vector<Vertex> vertices;
  std::vector<bool> listed(graph_.vertex_count(), false);
  std::vector<std::int32_t> count_on(goal_.node_count());
  for (Net net = 0; net < graph_.net_count(); ++net) {
    if (spans_[net] == 1) {
      continue;
    }
    for (const Share& share : shares(net)) {
      count_on[share.node] = share.count;
    }
    for (const Vertex pin : graph_.pins(net)) {
      if (!listed[pin] && count_on[node_of_[pin]] <= largest_share) {
        listed[pin] = true;
        vertices.push_back(pin);
      }
    }
  }
  return vertices;
}

}  // namespace kinplace::detail
