// Bin packing of weights, with no regard to nets. Items go heaviest first to the roomiest node or
// to the tightest fit, and moves and swaps between pairs of nodes then level the loads. Packing n
// items takes O(n log n) time, and levelling has a work budget linear in n.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// Nodes in order of the room that they have left, which may be negative.
class Rooms {
 public:
  explicit Rooms(std::span<const Weight> rooms);

  [[nodiscard]] Weight room(NodeId node) const { return rooms_[node]; }
  [[nodiscard]] NodeId roomiest() const { return order_.rbegin()->second; }
  [[nodiscard]] NodeId fullest() const { return order_.begin()->second; }
  /// Returns the roomiest node that `accept` takes, if it is among the `tries` roomiest.
  template <class Predicate>
  [[nodiscard]] std::optional<NodeId> roomiest_that(Predicate accept, std::int64_t tries) const {
    for (auto entry = order_.rbegin(); entry != order_.rend() && tries-- > 0; ++entry) {
      if (accept(entry->second)) {
        return entry->second;
      }
    }
    return std::nullopt;
  }
  /// Returns the node with the least room that holds `weight`, if there is one.
  [[nodiscard]] std::optional<NodeId> tightest_fit(Weight weight) const;
  /// Adds load to a node; a negative weight removes some.
  void add(NodeId node, Weight weight) { set(node, rooms_[node] - weight); }
  void set(NodeId node, Weight room);

 private:
  std::vector<Weight> rooms_;
  std::set<std::pair<Weight, NodeId>> order_;
};

/// Returns the indices into `weights`, heaviest first, and ascending among equals.
[[nodiscard]] std::vector<std::int32_t> heaviest_first(std::span<const Weight> weights);

/// Puts the items, heaviest first, each on the roomiest node. Ties go to the one with fewest items.
[[nodiscard]] Assignment pack_greedily(std::span<const Weight> weights,
                                       std::span<const Weight> limits);

/// Packs the weights. It meets the limits whenever `pack_greedily` does, and otherwise tries
/// levelling and best fit.
[[nodiscard]] Candidate pack(std::span<const Weight> weights, const Goal& goal);

/// Packs the vertices as evenly as it can, in every weight and with no regard to their nets.
[[nodiscard]] Assignment pack_evenly(const VertexData& vertices, const Goal& goal);

/// Occupies empty nodes, and then lowers the peak and raises the lightest node by moves and swaps.
/// Never makes the quality worse.
[[nodiscard]] Candidate level(std::span<const Weight> weights, const Goal& goal,
                              Assignment node_of);

}  // namespace kinplace::detail
