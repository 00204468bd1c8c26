#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "planner/core/bitmap.hpp"
#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

struct Move {
  Vertex vertex;
  NodeId to;
};

/// An assignment under change, with its loads and its cost. Each net lists only the nodes that it
/// spans, so memory follows the pins and not nets times nodes. A plain graph needs no such lists.
class Placement {
 public:
  /// A net's pins on one node.
  struct Share {
    NodeId node;
    std::int32_t count;
    Vertex pin_xor;  ///< The exclusive or of the pins, which names the last one without a search.
  };

  Placement(const Hypergraph& graph, const Goal& goal, Assignment node_of);

  [[nodiscard]] const Hypergraph& graph() const { return graph_; }
  [[nodiscard]] const Goal& goal() const { return goal_; }
  [[nodiscard]] const Assignment& assignment() const { return node_of_; }
  [[nodiscard]] NodeId node_of(Vertex vertex) const { return node_of_[vertex]; }
  [[nodiscard]] const Loads& loads() const { return loads_; }
  [[nodiscard]] Weight room(NodeId node) const { return loads_.room(node); }
  [[nodiscard]] Weight overload() const { return loads_.overload(); }
  [[nodiscard]] Weight cost() const { return cost_; }
  [[nodiscard]] Quality quality() const;
  [[nodiscard]] bool may_leave(Vertex vertex) const {
    return loads_.may_leave(vertex, node_of_[vertex]);
  }

  /// Returns null where the vertices have no rules.
  [[nodiscard]] const RuleTracker* tracker() const { return tracker_ ? &*tracker_ : nullptr; }
  /// Returns the weight that has left the nodes that it had in the old plan.
  [[nodiscard]] Weight moved() const { return tracker_ ? tracker_->moved() : 0; }
  /// Tells whether the move would break no rule.
  [[nodiscard]] bool permits(Vertex vertex, NodeId to) const {
    return !tracker_ || tracker_->permits(vertex, node_of_[vertex], to);
  }
  /// Returns what the move would add to the migration cost, which may be negative.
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
  [[nodiscard]] Share share(Net net, NodeId node) const {
    for (const Share& share : shares(net)) {
      if (share.node == node) {
        return share;
      }
    }
    return {node, 0, 0};
  }

  /// Returns the pins of all nets that span several nodes, but for those with more than
  /// `largest_share` pins of the net on their own node.
  [[nodiscard]] Bitmap boundary(
      std::int32_t largest_share = std::numeric_limits<std::int32_t>::max()) const;

 private:
  friend class Gains;

  void count_shares();
  /// Changes the vertex's node and the loads, but neither the shares nor the cost.
  void reassign(Vertex vertex, NodeId to) {
    const NodeId from = std::exchange(node_of_[vertex], to);
    loads_.move(vertex, from, to);
    if (tracker_) {
      tracker_->remove(vertex, from);
      tracker_->add(vertex, to);
    }
  }

  /// Takes the pin off the node, and returns the share as it is afterwards, as `add_pin` does.
  Share remove_pin(Net net, Vertex pin, NodeId node) {
    Share* const first = shares_.data() + graph_.first_pin(net);
    Share* share = first;
    while (share->node != node) {
      ++share;
    }
    const Share left = *share = {node, share->count - 1, share->pin_xor ^ pin};
    if (left.count == 0) {
      *share = first[--spans_[net]];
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
    return *share = {node, 1, pin};
  }

  const Hypergraph& graph_;
  const Goal& goal_;
  Assignment node_of_;
  Loads loads_;
  std::optional<RuleTracker> tracker_;
  Buffer<Share> shares_;  ///< Each net owns as many shares as it has pins.
  Buffer<NodeId> spans_;  ///< How many of its shares each net uses.
  Weight cost_ = 0;
};

}  // namespace kinplace::detail
