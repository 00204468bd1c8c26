// Builds a rooted spanning forest of a hypergraph by breadth-first search, in linear time. The
// vertices are stored in the order of the search, so a backward scan visits them bottom-up.
#pragma once

#include <cstdint>
#include <ranges>
#include <vector>

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// A vertex's place in breadth-first order. Parents come before their children.
using Position = std::int32_t;

/// A rooted spanning forest of a hypergraph. A net hangs from the first of its pins that is
/// reached, and the pins that it reaches first are its brood. Any subset of a brood, with all that
/// hangs below, can leave for another node at the price of that one net.
struct Forest {
  static constexpr Position no_position = -1;

  struct Brood {
    Position first;
    Position end;
    Weight price;

    [[nodiscard]] auto members() const { return std::views::iota(first, end); }
  };

  explicit Forest(const Hypergraph& graph);

  [[nodiscard]] Position size() const { return static_cast<Position>(vertex.size()); }
  [[nodiscard]] std::span<const Brood> broods_of(Position position) const {
    return {broods.data() + first_brood[position], broods.data() + first_brood[position + 1]};
  }

  /// Returns the cost of the nets as far as the forest holds them, given a node for every position.
  [[nodiscard]] Weight cost(std::span<const NodeId> node_at, NodeId nodes) const;

  std::vector<Vertex> vertex;
  std::vector<Weight> weight;
  std::vector<Position> parent;  ///< The parent of each position, or `no_position` for a root.
  std::vector<std::int32_t> first_brood;
  std::vector<Brood> broods;
  /// Whether the forest has every pin of every net, so that it is the whole hypergraph.
  bool complete = true;
};

}  // namespace kinplace::detail
