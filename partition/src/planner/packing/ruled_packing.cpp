#include "planner/packing/ruled_packing.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

Rooms& DomainRooms::order_of(Domain domain) {
  const std::span<const NodeId> nodes = domains_->nodes(domain);
  auto found = orders_.find(domain);
  if (found == orders_.end()) {
    const auto rooms = tabulate(std::ssize(nodes), [&](int at) { return rooms_[nodes[at]]; });
    found = orders_.emplace(domain, Rooms(rooms)).first;
  }
  Rooms& order = found->second;
  for (NodeId top = order.roomiest(); order.room(top) != rooms_[nodes[top]];
       top = order.roomiest()) {
    order.set(top, rooms_[nodes[top]]);
  }
  return order;
}

Assignment pack_by_rules(const VertexData& vertices, const Goal& goal) {
  constexpr std::int64_t most_tries = 1024;
  const Rules& rules = *vertices.rules;
  const auto kind = [&](Vertex vertex) {
    const auto domain = rules.domains.nodes(rules.domain(vertex));
    return std::pair(domain.empty() ? goal.node_count() : std::ssize(domain),
                     rules.apart[vertex].empty() ? std::numeric_limits<std::int32_t>::max()
                                                 : rules.apart[vertex].front());
  };
  std::vector<Vertex> order = heaviest_first(vertices.weights);
  std::ranges::stable_sort(order, {}, kind);

  RuleTracker tracker(rules, goal);
  std::vector<Weight> rooms = goal.limits;
  DomainRooms in_domain(rules.domains, rooms);
  Rooms open(rooms);
  // The nodes that the current apart group has taken sink to the end of `open` until it is placed.
  std::vector<NodeId> taken;
  Assignment node_of(vertices.count());
  for (std::size_t at = 0; at < order.size(); ++at) {
    const Vertex vertex = order[at];
    const auto permits = [&](NodeId node) { return tracker.permits(vertex, unlabelled, node); };
    const auto node = rules.domain(vertex) == anywhere
                          ? open.roomiest_that(permits, most_tries)
                          : in_domain.roomiest_that(rules.domain(vertex), permits, most_tries);
    if (!node) {
      return {};
    }
    tracker.add(vertex, node_of[vertex] = *node);
    rooms[*node] -= vertices.weights[vertex];
    open.set(taken.emplace_back(*node), -weight_ceiling);
    if (rules.apart[vertex].empty() || at + 1 == order.size() ||
        kind(order[at + 1]) != kind(vertex)) {
      std::ranges::for_each(std::exchange(taken, {}),
                            [&](NodeId used) { open.set(used, rooms[used]); });
    }
  }
  return node_of;
}

}  // namespace kinplace::detail
