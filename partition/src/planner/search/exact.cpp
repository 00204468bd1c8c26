#include "planner/search/exact.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {
namespace {

/// Orders the vertices so that each is the one most tied to those before it, and costs show early.
std::vector<Vertex> branching_order(const Hypergraph& graph) {
  std::vector<Vertex> order;
  std::vector<std::pair<Weight, Weight>> ties(graph.vertex_count());
  std::vector<bool> reached(graph.net_count(), false);
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    ties[vertex] = {0, graph.weight(vertex)};
  }
  while (std::ssize(order) < graph.vertex_count()) {
    const auto next = static_cast<Vertex>(std::ranges::max_element(ties) - ties.begin());
    order.push_back(next);
    ties[next].first = std::numeric_limits<Weight>::min();
    for (const Net net : graph.nets(next)) {
      for (const Vertex pin : reached[net] ? std::span<const Vertex>{} : graph.pins(net)) {
        ties[pin].first += graph.net_weight(net);
      }
      reached[net] = true;
    }
  }
  return order;
}

class BranchAndBound {
 public:
  BranchAndBound(const Hypergraph& graph, const Goal& goal, Candidate known)
      : graph_(graph),
        goal_(goal),
        best_(std::move(known)),
        order_(branching_order(graph)),
        node_of_(graph.vertex_count(), unlabelled),
        rooms_(goal.limits),
        column_rooms_(goal.column_limits),
        sizes_(goal.node_count(), 0),
        pins_on_(static_cast<std::size_t>(graph.net_count()) * goal.node_count(), 0),
        pins_placed_(graph.net_count(), 0) {
    if (graph.rules() != nullptr) {
      tracker_.emplace(*graph.rules(), goal);
    }
  }

  Candidate run(std::int64_t steps) {
    for (Vertex depth = 0; depth >= 0 && steps > 0;) {
      const Vertex vertex = order_[depth];
      steps -= 1 + std::ssize(graph_.nets(vertex)) / 4;
      if (!advance(vertex)) {
        --depth;
      } else if (promising(graph_.vertex_count() - depth - 1)) {
        if (depth + 1 < graph_.vertex_count()) {
          ++depth;
        } else {
          best_ = {node_of_, bound(0)};
        }
      }
    }
    return std::move(best_);
  }

 private:
  /// Moves the vertex to the next node worth trying, or leaves it unplaced if there is none.
  bool advance(Vertex vertex) {
    NodeId node = node_of_[vertex];
    if (node != unlabelled) {
      count(vertex, node, -1);
    }
    for (++node; node < goal_.node_count(); ++node) {
      const bool twin_is_empty = !tracker_ && node > 0 && sizes_[node] + sizes_[node - 1] == 0 &&
                                 rooms_[node] == rooms_[node - 1] &&
                                 std::ranges::all_of(column_rooms_, [&](const auto& rooms) {
                                   return rooms[node] == rooms[node - 1];
                                 });
      if (!twin_is_empty && fits(vertex, node) &&
          (!tracker_ || tracker_->permits(vertex, unlabelled, node))) {
        node_of_[vertex] = node;
        count(vertex, node, 1);
        return true;
      }
    }
    node_of_[vertex] = unlabelled;
    return false;
  }

  [[nodiscard]] bool fits(Vertex vertex, NodeId node) const {
    for (std::size_t column = 0; column < column_rooms_.size(); ++column) {
      if (column_rooms_[column][node] < graph_.columns()[column][vertex]) {
        return false;
      }
    }
    return rooms_[node] >= graph_.weight(vertex);
  }

  void count(Vertex vertex, NodeId node, int sign) {
    const int alone = sign > 0 ? 1 : 0;  // a count at which the vertex is or was the only one
    rooms_[node] -= sign * graph_.weight(vertex);
    for (std::size_t column = 0; column < column_rooms_.size(); ++column) {
      column_rooms_[column][node] -= sign * graph_.columns()[column][vertex];
    }
    if (tracker_) {
      sign > 0 ? tracker_->add(vertex, node) : tracker_->remove(vertex, node);
    }
    occupied_ += (sizes_[node] += sign) == alone ? sign : 0;
    for (const Net net : graph_.nets(vertex)) {
      int& here = pins_on_[static_cast<std::size_t>(net) * goal_.node_count() + node];
      here += sign;
      pins_placed_[net] += sign;
      if (here == alone && pins_placed_[net] != alone) {
        cost_ += sign * graph_.net_weight(net);
      }
    }
  }

  /// Returns a lower bound on the quality of any way to place the `left` remaining vertices.
  [[nodiscard]] Quality bound(Vertex left) const {
    const Weight moved = tracker_ ? tracker_->moved() : 0;
    Weight room = std::ranges::min(rooms_);
    for (const std::vector<Weight>& rooms : column_rooms_) {
      room = std::min(room, std::ranges::min(rooms));
    }
    return {.missing_nodes = std::max(goal_.occupied - occupied_ - left, 0),
            .cost = cost_ + goal_.migration_cost(moved),
            .moved = moved,
            .peak = -room};
  }

  [[nodiscard]] bool promising(Vertex left) const { return bound(left) < best_.quality; }

  const Hypergraph& graph_;
  const Goal& goal_;
  Candidate best_;
  std::vector<Vertex> order_;
  Assignment node_of_;
  std::vector<Weight> rooms_;
  Columns column_rooms_;
  std::optional<RuleTracker> tracker_;
  std::vector<int> sizes_;
  std::vector<int> pins_on_;  ///< The number of placed pins of each net on each node.
  std::vector<int> pins_placed_;
  NodeId occupied_ = 0;
  Weight cost_ = 0;
};

}  // namespace

Candidate search_exactly(const Hypergraph& graph, const Goal& goal, Candidate known,
                         std::int64_t steps) {
  return BranchAndBound(graph, goal, std::move(known)).run(steps);
}

}  // namespace kinplace::detail
