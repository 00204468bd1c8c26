#include "planner/core/goal.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace kinplace::detail {

Weight Goal::largest_limit() const {
  return std::ranges::max(limits);
}

Weight Goal::slack(Weight total) const {
  // The mean room, summed as quotients and remainders, since the sum of limits may overflow.
  Weight whole = -(total / node_count());
  Weight remainders = -(total % node_count());
  for (const Weight limit : limits) {
    whole += limit / node_count();
    remainders += limit % node_count();
  }
  return std::max<Weight>(whole + remainders / node_count() - (remainders < 0 ? 1 : 0), 0);
}

NodeId Goal::nodes_needed(Weight total) const {
  NodeId nodes = 0;
  while (nodes < node_count() && total > 0) {
    total -= limits[nodes++];
  }
  return std::max({nodes, occupied, 1});
}

void Candidate::keep_better(Candidate other) {
  if (node_of.empty() || (!other.node_of.empty() && other.quality < quality)) {
    *this = std::move(other);
  }
}

Quality evaluate(std::span<const Weight> weights, const Goal& goal, const Assignment& node_of) {
  std::vector<Weight> loads(goal.node_count(), 0);
  std::vector<Vertex> sizes(goal.node_count(), 0);
  for (std::size_t item = 0; item < weights.size(); ++item) {
    loads[node_of[item]] += weights[item];
    ++sizes[node_of[item]];
  }
  Quality quality{.missing_nodes = goal.occupied, .peak = std::numeric_limits<Weight>::min()};
  for (NodeId node = 0; node < goal.node_count(); ++node) {
    quality.overload += std::max<Weight>(loads[node] - goal.limits[node], 0);
    quality.peak = std::max(quality.peak, loads[node] - goal.limits[node]);
    quality.missing_nodes -= sizes[node] > 0 && quality.missing_nodes > 0 ? 1 : 0;
  }
  return quality;
}

Candidate evaluate(const Hypergraph& graph, const Goal& goal, Assignment node_of) {
  Quality quality = evaluate(graph.weights(), goal, node_of);
  std::vector<Net> last_net_on(goal.node_count(), -1);
  for (Net net = 0; net < graph.net_count(); ++net) {
    Weight spanned = 0;
    for (const Vertex pin : graph.pins(net)) {
      spanned += std::exchange(last_net_on[node_of[pin]], net) != net ? 1 : 0;
    }
    quality.cost += (spanned - 1) * graph.net_weight(net);
  }
  return {std::move(node_of), quality};
}

}  // namespace kinplace::detail
