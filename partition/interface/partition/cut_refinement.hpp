// The planner's refinement on a plain hypergraph, which the runtime uses when it rebalances.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kinplace/partition/machine.hpp>

namespace kinplace::detail {

/// A hypergraph whose vertices have been placed on nodes.
struct PlacedHypergraph {
  std::vector<std::int64_t> weights;
  /// Holds each net as its weight, its size and its pins.
  std::span<const std::int32_t> nets;
  std::span<const NodeId> node_of;
  NodeId node_count;
};

/// Calls visit(pins, weight) for each net in the layout of PlacedHypergraph::nets.
template <class Visit>
void for_each_net(std::span<const std::int32_t> nets, const Visit& visit) {
  for (; !nets.empty(); nets = nets.subspan(2 + nets[1])) {
    visit(nets.subspan(2, nets[1]), nets[0]);
  }
}

/// Marks the pins of the cut nets, and then the vertices nearest to them while their `sizes` add up
/// to at most `room`. The first `fixed` vertices are left out. Nothing is marked where each node
/// has only a cut or two, as in a tree, because refinement would gain nothing.
[[nodiscard]] std::vector<char> mark_band(const PlacedHypergraph& placed,
                                          std::span<const double> sizes, std::int32_t fixed,
                                          double room);

struct RefinedCut {
  std::vector<NodeId> node_of;
  /// How much less the nets cost than before. It is 0 if the result misses the limits.
  std::int64_t saved;
};

/// Runs one V-cycle with flows, which keeps each node's load within its limit.
[[nodiscard]] RefinedCut refine_cut(const PlacedHypergraph& placed,
                                    std::vector<std::int64_t> limits, std::uint64_t seed);

}  // namespace kinplace::detail
