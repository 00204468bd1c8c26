#include "planner/core/goal.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

Weight Goal::migration_cost(Weight moved) const {
  constexpr double most = 0x1p61;
  return static_cast<Weight>(std::min(move_price * static_cast<double>(moved), most));
}

Weight Goal::largest_limit() const {
  return std::ranges::max(limits);
}

Goal Goal::loosened(Weight extra) const {
  Goal loose = *this;
  const auto raise = [&](std::vector<Weight>& by_node) {
    for (Weight& limit : by_node) {
      limit += std::min(extra, weight_ceiling - limit);
    }
  };
  raise(loose.limits);
  std::ranges::for_each(loose.column_limits, raise);
  return loose;
}

Weight Goal::slack(Weight total) const {
  // The mean room is summed as quotients and remainders, since the sum of limits may overflow.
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
  Quality quality = Loads(graph.vertices(), goal, node_of).quality();
  quality.cost = net_cost(graph, node_of, goal.node_count());
  if (graph.rules() != nullptr) {
    const RuleTracker tracker = tally(*graph.rules(), goal, node_of);
    quality.broken = tracker.broken();
    quality.moved = tracker.moved();
    quality.cost += goal.migration_cost(quality.moved);
  }
  return {std::move(node_of), quality};
}

}  // namespace kinplace::detail
