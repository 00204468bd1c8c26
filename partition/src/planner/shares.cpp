#include "planner/shares.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "model/limits.hpp"
#include "model/machine_data.hpp"
#include "planner/core/rule_tracker.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

/// The nodes and the weight that no oversize vertex has taken.
class Remainder {
 public:
  Remainder(Weight total, const MachineData& machine, double imbalance)
      : imbalance_(imbalance),
        speeds_(machine.speeds.empty() ? std::vector<Weight>(machine.node_count, 1)
                                       : machine.speeds),
        order_(heaviest_first(speeds_)),
        speed_(std::accumulate(speeds_.begin(), speeds_.end(), Wide{0})),
        weight_(total) {}

  /// Returns the node's speed, or 0 if it is taken.
  [[nodiscard]] Weight speed(NodeId node) const { return speeds_[node]; }
  [[nodiscard]] NodeId fastest() const { return order_[first_]; }
  [[nodiscard]] Weight limit(NodeId node) const {
    return std::min(load_limit(weight_, speeds_[node], speed_, imbalance_), weight_);
  }

  void take(NodeId node, Weight weight) {
    speed_ -= std::exchange(speeds_[node], 0);
    weight_ -= weight;
    while (speeds_[fastest()] == 0) {
      ++first_;
    }
  }

 private:
  double imbalance_;
  std::vector<Weight> speeds_;
  std::vector<NodeId> order_;  ///< The nodes, fastest first.
  std::size_t first_ = 0;      ///< The index in `order_` of the first node that is not taken.
  Wide speed_;
  Weight weight_;
};

/// Returns the total weight of each domain's vertices, without those heavier than `heaviest`.
std::vector<Weight> confined_weights(const Families& families, Weight heaviest) {
  const Rules& rules = *families.rules();
  std::vector<Weight> sums(rules.domains.count(), 0);
  for (Vertex vertex = 0; vertex < std::ssize(rules.domain_of); ++vertex) {
    const Weight weight = families.vertex_weights()[vertex];
    sums[rules.domain(vertex)] += weight <= heaviest ? weight : 0;
  }
  return sums;
}

/// Finds nodes for oversize vertices that break no rule and that other vertices need least.
class NodeChooser {
 public:
  NodeChooser(const Families& families, const Goal& hard, const Remainder& rest, NodeId nodes)
      : families_(families), rules_(*families.rules()), tracker_(rules_, hard), wanted_(nodes, 0) {
    const auto confined = confined_weights(families, rest.limit(rest.fastest()));
    for (Domain domain = 0; domain < rules_.domains.count(); ++domain) {
      const auto members = rules_.domains.nodes(domain);
      for (const NodeId node : members) {
        wanted_[node] +=
            static_cast<double>(confined[domain]) / static_cast<double>(members.size());
      }
    }
    for (Vertex vertex = 0; vertex < std::ssize(rules_.domain_of); ++vertex) {
      if (rules_.is_pinned(vertex)) {
        tracker_.add(vertex, pin(vertex));
      }
    }
  }

  /// Returns a node for the oversize vertex, or `unlabelled` if there is none.
  NodeId choose(Vertex vertex, const Remainder& rest) {
    if (rules_.is_pinned(vertex)) {
      return rest.speed(pin(vertex)) > 0 ? pin(vertex) : unlabelled;
    }
    const auto weight = static_cast<double>(families_.vertex_weights()[vertex]);
    const auto fullness = [&](NodeId node) {
      return node == rules_.previous_node(vertex)
                 ? 0
                 : (weight + wanted_[node]) / static_cast<double>(rest.speed(node));
    };
    NodeId best = unlabelled;
    for (NodeId node = 0; node < std::ssize(wanted_); ++node) {
      if (rest.speed(node) > 0 && (best == unlabelled || fullness(node) < fullness(best)) &&
          tracker_.permits(vertex, unlabelled, node)) {
        best = node;
      }
    }
    if (best != unlabelled) {
      tracker_.add(vertex, best);
    }
    return best;
  }

 private:
  [[nodiscard]] NodeId pin(Vertex vertex) const {
    return rules_.domains.nodes(rules_.domain(vertex)).front();
  }

  const Families& families_;
  const Rules& rules_;
  RuleTracker tracker_;
  std::vector<double> wanted_;  ///< Each node's share of the weight that is confined to domains.
};

void set_oversize_aside(const Families& families, const Goal& hard, NodeId nodes, Remainder& rest,
                        Shares& shares) {
  const std::vector<Weight>& weights = families.vertex_weights();
  std::optional<NodeChooser> chooser;
  if (families.rules() != nullptr) {
    chooser.emplace(families, hard, rest, nodes);
  }
  for (const Vertex vertex : heaviest_first(weights)) {
    if (weights[vertex] <= rest.limit(rest.fastest())) {
      break;
    }
    if (const NodeId node = chooser ? chooser->choose(vertex, rest) : rest.fastest();
        node != unlabelled) {
      rest.take(node, weights[vertex]);
      shares.oversize.emplace_back(vertex, node);
    }
  }
}

/// Raises the limits of each domain whose vertices weigh more than its nodes hold, small ones
/// first.
void make_room_in_domains(const Families& families, const MachineData& machine, double imbalance,
                          Shares& shares) {
  const Rules& rules = *families.rules();
  std::vector<Weight> confined = confined_weights(families, weight_ceiling);
  std::vector<Weight> fixed(machine.node_count, 0);
  for (const auto& [vertex, node] : shares.oversize) {
    fixed[node] = families.vertex_weights()[vertex];
    confined[rules.domain(vertex)] -= fixed[node];
  }
  std::vector<Domain> order(rules.domains.count() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::stable_sort(order, {}, [&](Domain one) { return rules.domains.nodes(one).size(); });
  for (const Domain domain : order) {
    const auto nodes = rules.domains.nodes(domain);
    if (nodes.size() == 1) {
      Weight& limit = shares.limits[nodes.front()];
      limit = std::max(limit, fixed[nodes.front()] += confined[domain]);
      continue;
    }
    Wide room = 0;
    Wide speeds = 0;
    for (const NodeId node : nodes) {
      room += shares.limits[node] - fixed[node];
      speeds += machine.speed(node);
    }
    const Weight excess = room < confined[domain] ? load_limit(confined[domain], 1, imbalance) -
                                                        static_cast<Weight>(room)
                                                  : 0;
    for (const NodeId node : nodes) {
      shares.limits[node] += load_limit(excess, machine.speed(node), speeds, 0);
    }
  }
}

/// Raises the limits if meeting them would move more weight than the cap allows. The fullest nodes
/// then have to come down only to a common level.
void make_room_under_cap(const Families& families, Weight most_moved, std::vector<Weight>& limits) {
  std::vector<Weight> loads(limits.size(), 0);
  for (const PreviousLoad& previous_load : families.rules()->previous_loads.items()) {
    loads[previous_load.previous_node] += previous_load.weight;
  }
  const auto limit_at = [&](std::size_t node, double excess) {
    const Weight raise = part_of(std::max<Weight>(limits[node], 1), excess);
    return limits[node] + std::clamp<Weight>(loads[node] - limits[node], 0, raise);
  };
  const auto must_move = [&](double excess) {
    Weight sum = 0;
    for (std::size_t node = 0; node < limits.size(); ++node) {
      sum += std::max<Weight>(loads[node] - limit_at(node, excess), 0);
    }
    return sum;
  };
  if (must_move(0) <= most_moved) {
    return;
  }
  // Some of the cap is kept for clusters that weigh a little more than had to move.
  double excess = 1e-3;
  while (must_move(excess) > most_moved - most_moved / 16) {
    excess *= 1.02;
  }
  for (std::size_t node = 0; node < limits.size(); ++node) {
    limits[node] = limit_at(node, excess);
  }
}

}  // namespace

Shares share_out(const Families& families, const MachineData& machine, const Goal& hard,
                 double imbalance) {
  const std::vector<Weight>& weights = families.vertex_weights();
  Remainder rest(std::reduce(weights.begin(), weights.end()), machine, imbalance);
  Shares shares;
  if (std::ranges::max(weights) > rest.limit(rest.fastest())) {
    set_oversize_aside(families, hard, machine.node_count, rest, shares);
  }
  for (NodeId node = 0; node < machine.node_count; ++node) {
    shares.limits.push_back(rest.limit(node));
  }
  for (const auto& [vertex, node] : shares.oversize) {
    shares.limits[node] = weights[vertex];
  }
  if (families.rules() != nullptr) {
    make_room_in_domains(families, machine, imbalance, shares);
    if (hard.most_moved < weight_ceiling) {
      make_room_under_cap(families, hard.most_moved, shares.limits);
    }
  }
  return shares;
}

}  // namespace kinplace::detail
