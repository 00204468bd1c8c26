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
  /// The nets, one after another. Each is stored as its weight, its pin count and its pins.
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

/// Marks the band of vertices around the cut: the pins of the cut nets, and then their nearest
/// vertices while all `sizes` add up to at most `room`. The first `fixed` vertices are left out.
/// Marks nothing if the cut costs at most 2 per node, as in a tree, where refining gains nothing.
[[nodiscard]] std::vector<char> mark_band(const PlacedHypergraph& placed,
                                          std::span<const double> sizes, std::int32_t fixed,
                                          double room);

struct RefinedCut {
  std::vector<NodeId> node_of;
  /// The reduction in the cost of the cut nets. It is 0 if the result misses the limits.
  std::int64_t saved;
};

/// Runs one V-cycle with flow-based refinement, which keeps each node's load within its limit.
[[nodiscard]] RefinedCut refine_cut(const PlacedHypergraph& placed,
                                    std::vector<std::int64_t> limits, std::uint64_t seed);

}  // namespace kinplace::detail
