#include "planner/shares.hpp"

#include <algorithm>
#include <numeric>

#include "model/limits.hpp"
#include "model/machine_data.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

/// The nodes and the weight that no oversize vertex has taken.
class Remainder {
 public:
  Remainder(const Families& families, const MachineData& machine, double imbalance)
      : families_(families),
        imbalance_(imbalance),
        speeds_(machine.speeds.empty() ? std::vector<Weight>(machine.node_count, 1)
                                       : machine.speeds),
        order_(heaviest_first(speeds_)),
        speed_(std::accumulate(speeds_.begin(), speeds_.end(), Wide{0})),
        weight_(std::reduce(families.vertex_weights().begin(), families.vertex_weights().end())) {}

  [[nodiscard]] Weight limit(NodeId node) const {
    return std::min(load_limit(weight_, speeds_[node], speed_, imbalance_), weight_);
  }
  [[nodiscard]] Weight largest_limit() const { return limit(order_[first_]); }

  /// `unlabelled` where none that is left is open to the vertex.
  NodeId take_node(Vertex vertex) {
    const Rules* rules = families_.rules().get();
    const auto is_open = [&](NodeId node) {
      return node != unlabelled && speeds_[node] > 0 &&
             (rules == nullptr || rules->allows(vertex, node));
    };
    NodeId node = rules == nullptr ? unlabelled : rules->home(vertex);
    for (auto at = first_; at < order_.size() && !is_open(node); ++at) {
      node = order_[at];
    }
    if (!is_open(node)) {
      return unlabelled;
    }
    speed_ -= std::exchange(speeds_[node], 0);
    weight_ -= families_.vertex_weights()[vertex];
    while (speeds_[order_[first_]] == 0) {
      ++first_;
    }
    return node;
  }

 private:
  const Families& families_;
  double imbalance_;
  std::vector<Weight> speeds_;  ///< 0 for a node that is taken.
  std::vector<NodeId> order_;   ///< Fastest first.
  std::size_t first_ = 0;       ///< In `order_`, of those that are left.
  Wide speed_;
  Weight weight_;
};

void make_room_for_pins(const Families& families, const Rules& rules, std::vector<Weight>& limits) {
  std::vector<Weight> pinned(limits.size(), 0);
  for (Vertex vertex = 0; vertex < std::ssize(rules.domain_of); ++vertex) {
    if (rules.is_pinned(vertex)) {
      const NodeId node = rules.domains.nodes(rules.domain(vertex)).front();
      limits[node] = std::max(limits[node], pinned[node] += families.vertex_weights()[vertex]);
    }
  }
}

}  // namespace

Shares share_out(const Families& families, const MachineData& machine, double imbalance) {
  const std::vector<Weight>& weights = families.vertex_weights();
  Remainder rest(families, machine, imbalance);
  Shares shares;
  if (std::ranges::max(weights) > rest.largest_limit()) {
    for (const Vertex vertex : heaviest_first(weights)) {
      if (weights[vertex] <= rest.largest_limit()) {
        break;
      }
      if (const NodeId node = rest.take_node(vertex); node != unlabelled) {
        shares.oversize.emplace_back(vertex, node);
      }
    }
  }
  for (NodeId node = 0; node < machine.node_count; ++node) {
    shares.limits.push_back(rest.limit(node));
  }
  for (const auto& [vertex, node] : shares.oversize) {
    shares.limits[node] = weights[vertex];
  }
  if (families.rules() != nullptr) {
    make_room_for_pins(families, *families.rules(), shares.limits);
  }
  return shares;
}

}  // namespace kinplace::detail
