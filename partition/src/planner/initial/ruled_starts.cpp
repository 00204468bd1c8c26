#include "planner/initial/ruled_starts.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "planner/core/connectivity.hpp"
#include "planner/packing/ruled_packing.hpp"

namespace kinplace::detail {
namespace {

/// No search for a node looks at more than this many.
constexpr std::size_t most_choices = 256;

class Growth {
 public:
  Growth(const Hypergraph& graph, const Goal& goal)
      : graph_(graph),
        rules_(*graph.rules()),
        rooms_(goal.limits),
        node_of_(graph.vertex_count(), unlabelled),
        followed_(graph.net_count(), false),
        last_net_on_(goal.node_count(), unlabelled) {}

  Assignment run() {
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      const NodeId previous_node = rules_.previous_node(vertex);
      if (rules_.is_pinned(vertex)) {
        place(vertex, rules_.domains.nodes(rules_.domain(vertex)).front());
      } else if (previous_node != unlabelled && rules_.allows(vertex, previous_node)) {
        place(vertex, previous_node);
      }
    }
    spread();
    if (std::ssize(placed_) < graph_.vertex_count()) {
      seed_the_rest();
    }
    return std::move(node_of_);
  }

 private:
  void place(Vertex vertex, NodeId node) {
    node_of_[vertex] = node;
    rooms_[node] -= graph_.weight(vertex);
    placed_.push_back(vertex);
  }

  void spread() {
    for (; spread_from_ < placed_.size(); ++spread_from_) {
      for (const Net net : graph_.nets(placed_[spread_from_])) {
        if (!followed_[net]) {
          followed_[net] = true;
          follow(net);
        }
      }
    }
  }

  /// Puts each unplaced pin on the roomiest allowed node that the net already spans.
  void follow(Net net) {
    spanned_.clear();
    for (const Vertex pin : graph_.pins(net)) {
      const NodeId node = node_of_[pin];
      if (node != unlabelled && spanned_.size() < most_choices &&
          std::exchange(last_net_on_[node], net) != net) {
        spanned_.push_back(node);
      }
    }
    for (const Vertex pin : graph_.pins(net)) {
      const NodeId node = node_of_[pin] == unlabelled ? roomiest(pin, spanned_) : unlabelled;
      if (node != unlabelled) {
        place(pin, node);
      }
    }
  }

  [[nodiscard]] NodeId roomiest(Vertex vertex, std::span<const NodeId> nodes) const {
    NodeId best = unlabelled;
    for (const NodeId node : nodes) {
      if ((best == unlabelled || rooms_[node] > rooms_[best]) && rules_.allows(vertex, node)) {
        best = node;
      }
    }
    return best;
  }

  /// Starts new growth from the unplaced vertices: first those with a domain, and among equals
  /// those of heavy components.
  void seed_the_rest() {
    const Labels components = connected_components(graph_);
    const std::vector<Weight> weights = components.sum(graph_.weights());
    std::vector<Vertex> rest;
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      if (node_of_[vertex] == unlabelled) {
        rest.push_back(vertex);
      }
    }
    std::ranges::stable_sort(rest, {}, [&](Vertex vertex) {
      return std::pair(rules_.domain(vertex) == anywhere, -weights[components.of[vertex]]);
    });
    Rooms order(rooms_);
    DomainRooms by_domain(rules_.domains, rooms_);
    for (const Vertex vertex : rest) {
      if (node_of_[vertex] == unlabelled) {
        const Domain domain = rules_.domain(vertex);
        const NodeId node = domain == anywhere ? order.roomiest() : by_domain.roomiest(domain);
        place(vertex, node);
        spread();
        order.set(node, rooms_[node]);
      }
    }
  }

  const Hypergraph& graph_;
  const Rules& rules_;
  std::vector<Weight> rooms_;
  Assignment node_of_;
  std::vector<Vertex> placed_;
  std::size_t spread_from_ = 0;
  std::vector<bool> followed_;
  std::vector<Net> last_net_on_;
  std::vector<NodeId> spanned_;
};

/// A preference that the contents of a node go to a previous node, or else into a domain.
struct Wish {
  NodeId contents;
  NodeId previous_node;
  Domain domain;

  auto operator<=>(const Wish&) const = default;
};

/// Returns the wishes, strongest first. A vertex outside its domain may cost all its nets.
std::vector<std::pair<double, Wish>> gather_wishes(const Hypergraph& graph, const Goal& goal,
                                                   const Assignment& node_of) {
  const Rules& rules = *graph.rules();
  std::map<Wish, double> strengths;
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    for (const auto [previous_node, weight] : rules.previous_loads[vertex]) {
      strengths[{node_of[vertex], previous_node, anywhere}] +=
          goal.move_price * static_cast<double>(weight);
    }
    if (const Domain domain = rules.domain(vertex); domain != anywhere) {
      double& strength = strengths[{node_of[vertex], unlabelled, domain}];
      for (const Net net : graph.nets(vertex)) {
        strength += static_cast<double>(graph.net_weight(net));
      }
    }
  }
  std::vector<std::pair<double, Wish>> wishes;
  wishes.reserve(strengths.size());
  for (const auto& [wish, strength] : strengths) {
    wishes.emplace_back(strength, wish);
  }
  std::ranges::stable_sort(wishes, std::greater{}, &std::pair<double, Wish>::first);
  return wishes;
}

}  // namespace

Assignment grow_from_rules(const Hypergraph& graph, const Goal& goal) {
  return Growth(graph, goal).run();
}

Assignment match_to_rules(const Hypergraph& graph, const Goal& goal, const Assignment& node_of) {
  std::vector<NodeId> new_node(goal.node_count(), unlabelled);
  std::vector<bool> taken(goal.node_count(), false);
  std::vector<std::size_t> first_free(graph.rules()->domains.count(), 0);
  for (const auto& [strength, wish] : gather_wishes(graph, goal, node_of)) {
    const auto nodes = wish.domain == anywhere ? std::span<const NodeId>(&wish.previous_node, 1)
                                               : graph.rules()->domains.nodes(wish.domain);
    std::size_t& first = first_free[wish.domain];
    while (wish.domain != anywhere && first < nodes.size() && taken[nodes[first]]) {
      ++first;
    }
    const auto choices = nodes.subspan(first) | std::views::take(most_choices);
    const auto to = std::ranges::find_if(choices, [&](NodeId node) {
      return !taken[node] && goal.limits[node] == goal.limits[wish.contents];
    });
    if (to != choices.end() && new_node[wish.contents] == unlabelled) {
      taken[*to] = true;
      new_node[wish.contents] = *to;
    }
  }
  // In order of their limits, the contents that are left pair up with the nodes that are left.
  const std::vector<NodeId> order = heaviest_first(goal.limits);
  auto free_node = order.begin();
  for (const NodeId contents : order) {
    if (new_node[contents] == unlabelled) {
      free_node = std::find_if(free_node, order.end(), [&](NodeId node) { return !taken[node]; });
      new_node[contents] = *free_node++;
    }
  }
  return Labels{node_of, goal.node_count()}.expand(new_node);
}

}  // namespace kinplace::detail
