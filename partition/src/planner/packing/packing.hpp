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
  /// The roomiest node that `accept` takes, if it is among the `tries` roomiest.
  template <class Predicate>
  [[nodiscard]] std::optional<NodeId> roomiest_that(Predicate accept, std::int64_t tries) const {
    for (auto entry = order_.rbegin(); entry != order_.rend() && tries-- > 0; ++entry) {
      if (accept(entry->second)) {
        return entry->second;
      }
    }
    return std::nullopt;
  }
  /// The node with the least room that holds `weight`.
  [[nodiscard]] std::optional<NodeId> tightest_fit(Weight weight) const;
  /// Adds load to a node; a negative weight removes some.
  void add(NodeId node, Weight weight) { set(node, rooms_[node] - weight); }
  void set(NodeId node, Weight room);

 private:
  std::vector<Weight> rooms_;
  std::set<std::pair<Weight, NodeId>> order_;
};

/// Indices into `weights`, heaviest first, and ascending among equals.
[[nodiscard]] std::vector<std::int32_t> heaviest_first(std::span<const Weight> weights);

/// Heaviest first, each to the node with most room, and among those to the one with fewest items.
[[nodiscard]] Assignment pack_greedily(std::span<const Weight> weights,
                                       std::span<const Weight> limits);

/// Meets the limits whenever `pack_greedily` does, and tries harder where that fails.
[[nodiscard]] Candidate pack(std::span<const Weight> weights, const Goal& goal);

/// Packs the vertices as evenly as it can, in every weight and with no regard to their nets.
[[nodiscard]] Assignment pack_evenly(const VertexData& vertices, const Goal& goal);

/// Occupies empty nodes, and then lowers the peak and raises the lightest node by moves and swaps.
/// Never makes the quality worse.
[[nodiscard]] Candidate level(std::span<const Weight> weights, const Goal& goal,
                              Assignment node_of);

}  // namespace kinplace::detail
