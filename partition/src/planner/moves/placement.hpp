#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

/// An assignment under change, with its loads and its cost. Each net lists only the nodes that it
/// spans, so memory follows the pins and not nets times nodes.
class Placement {
 public:
  /// A net's pins on one node.
  struct Share {
    NodeId node;
    std::int32_t count;
    Vertex pin_xor;  ///< Names the last pin without a search.
  };

  Placement(const Hypergraph& graph, const Goal& goal, Assignment node_of);

  [[nodiscard]] const Hypergraph& graph() const { return graph_; }
  [[nodiscard]] const Goal& goal() const { return goal_; }
  [[nodiscard]] const Assignment& assignment() const { return node_of_; }
  [[nodiscard]] NodeId node_of(Vertex vertex) const { return node_of_[vertex]; }
  /// Limit - load, which is negative on an overloaded node.
  [[nodiscard]] Weight room(NodeId node) const { return loads_.room(node); }
  [[nodiscard]] Weight load(NodeId node) const { return goal_.limits[node] - room(node); }
  [[nodiscard]] std::span<const Weight> rooms() const { return loads_.rooms(); }
  [[nodiscard]] Vertex size(NodeId node) const { return sizes_[node]; }
  [[nodiscard]] Weight cost() const { return cost_; }
  [[nodiscard]] Weight overload() const { return loads_.excess(); }
  [[nodiscard]] NodeId missing_nodes() const { return std::max(goal_.occupied - occupied_, 0); }
  [[nodiscard]] Quality quality() const;

  /// Null where the vertices have no rules.
  [[nodiscard]] const RuleTracker* tracker() const { return tracker_ ? &*tracker_ : nullptr; }
  [[nodiscard]] Weight moved() const { return tracker_ ? tracker_->moved() : 0; }
  /// Whether the move would break no rule.
  [[nodiscard]] bool permits(Vertex vertex, NodeId to) const {
    return !tracker_ || tracker_->permits(vertex, node_of_[vertex], to);
  }
  /// What the move would add to the migration cost, which may be negative.
  [[nodiscard]] double migration_cost(Vertex vertex, NodeId to) const {
    if (goal_.move_price == 0 || !tracker_) {
      return 0;
    }
    const Rules& rules = *graph_.rules();
    return goal_.move_price *
           static_cast<double>(rules.moved(vertex, to) - rules.moved(vertex, node_of_[vertex]));
  }

  [[nodiscard]] std::span<const Share> shares(Net net) const {
    return {shares_.data() + graph_.first_pin(net), static_cast<std::size_t>(spans_[net])};
  }

  [[nodiscard]] std::int32_t pins_on(Net net, NodeId node) const {
    const auto found = std::ranges::find(shares(net), node, &Share::node);
    return found == shares(net).end() ? 0 : found->count;
  }

  /// Whether enough nodes stay occupied without the vertex.
  [[nodiscard]] bool may_leave(Vertex vertex) const {
    return sizes_[node_of_[vertex]] > 1 || occupied_ > goal_.occupied;
  }

  /// The pins of all nets that span several nodes, each once, but for those with more than
  /// `largest_share` pins of the net on their own node.
  [[nodiscard]] std::vector<Vertex> boundary(
      std::int32_t largest_share = std::numeric_limits<std::int32_t>::max()) const;

  /// Calls `on_net(net, left, joined)` for each net of the vertex, with its shares of the old and
  /// the new node as they are after the move.
  template <class OnNet>
  void move(Vertex vertex, NodeId to, OnNet on_net) {
    const NodeId from = node_of_[vertex];
    node_of_[vertex] = to;
    change_load(from, -graph_.weight(vertex), -1);
    change_load(to, graph_.weight(vertex), 1);
    if (tracker_) {
      tracker_->remove(vertex, from);
      tracker_->add(vertex, to);
    }
    for (const Net net : graph_.nets(vertex)) {
      const Share left = remove_pin(net, vertex, from);
      on_net(net, left, add_pin(net, vertex, to));
    }
  }

 private:
  void change_load(NodeId node, Weight weight, Vertex vertices) {
    loads_.use(node, weight);
    occupied_ -= sizes_[node] > 0 ? 1 : 0;
    sizes_[node] += vertices;
    occupied_ += sizes_[node] > 0 ? 1 : 0;
  }

  Share remove_pin(Net net, Vertex pin, NodeId node) {
    Share* const first = shares_.data() + graph_.first_pin(net);
    Share* share = first;
    while (share->node != node) {
      ++share;
    }
    const Share left = *share = {node, share->count - 1, share->pin_xor ^ pin};
    if (left.count == 0) {
      *share = first[--spans_[net]];
      cost_ -= graph_.net_weight(net);
    }
    return left;
  }

  Share add_pin(Net net, Vertex pin, NodeId node) {
    Share* share = shares_.data() + graph_.first_pin(net);
    for (const Share* const end = share + spans_[net]; share != end; ++share) {
      if (share->node == node) {
        return *share = {node, share->count + 1, share->pin_xor ^ pin};
      }
    }
    ++spans_[net];
    cost_ += graph_.net_weight(net);
    return *share = {node, 1, pin};
  }

  const Hypergraph& graph_;
  const Goal& goal_;
  Assignment node_of_;
  Budget loads_;
  std::optional<RuleTracker> tracker_;
  std::vector<Vertex> sizes_;
  std::vector<Share> shares_;  ///< A net owns as many as it has pins.
  std::vector<NodeId> spans_;  ///< How many of them are in use.
  Weight cost_ = 0;
  NodeId occupied_ = 0;
};

}  // namespace kinplace::detail
