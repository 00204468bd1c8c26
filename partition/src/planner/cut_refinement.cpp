#include "partition/cut_refinement.hpp"

#include <algorithm>
#include <utility>

#include "planner/search/multilevel.hpp"

namespace kinplace::detail {
namespace {

Hypergraph graph_of(const PlacedHypergraph& placed) {
  NetList list;
  for_each_net(placed.nets, [&](auto pins, std::int32_t weight) {
    list.pins.items.insert(list.pins.items.end(), pins.begin(), pins.end());
    list.close(weight);
  });
  return {{placed.weights}, std::move(list)};
}

}  // namespace

std::vector<char> mark_band(const PlacedHypergraph& placed, std::span<const double> sizes,
                            Vertex fixed, double room) {
  const Hypergraph graph = graph_of(placed);
  const Assignment nodes(placed.node_of.begin(), placed.node_of.end());
  std::vector<char> in_band(graph.vertex_count());
  if (net_cost(graph, nodes, placed.node_count) <= 2 * Weight{placed.node_count}) {
    return in_band;
  }
  std::vector<bool> is_followed(graph.net_count());
  std::vector<Vertex> queue;
  const auto follow = [&](Net net, bool is_cut) {
    is_followed[net] = true;
    for (const Vertex pin : graph.pins(net)) {
      if (pin >= fixed && in_band[pin] == 0 && (is_cut || sizes[pin] <= room)) {
        in_band[pin] = 1;
        room -= sizes[pin];
        queue.push_back(pin);
      }
    }
  };
  for (Net net = 0; net < graph.net_count(); ++net) {
    const auto pins = graph.pins(net);
    if (std::ranges::any_of(pins, [&](Vertex pin) { return nodes[pin] != nodes[pins[0]]; })) {
      follow(net, true);
    }
  }
  for (std::size_t next = 0; next < queue.size() && room > 0; ++next) {
    for (const Net net : graph.nets(queue[next])) {
      if (!is_followed[net]) {
        follow(net, false);
      }
    }
  }
  return in_band;
}

RefinedCut refine_cut(const PlacedHypergraph& placed, std::vector<Weight> limits,
                      std::uint64_t seed) {
  const Hypergraph graph = graph_of(placed);
  Goal goal{.limits = std::move(limits)};
  goal.occupied = goal.node_count();
  const Candidate before = evaluate(graph, goal, {placed.node_of.begin(), placed.node_of.end()});
  Random random(seed);
  Candidate after = run_v_cycle(graph, goal, before.node_of, {before.node_of},
                                {.refinement = {.overloads = true, .flows = true}}, random);
  return {std::move(after.node_of),
          after.quality.meets_goal() ? before.quality.cost - after.quality.cost : 0};
}

}  // namespace kinplace::detail
