#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "planner/core/rules.hpp"

namespace kinplace::detail {

/// A set of vertices, its pins, that costs its weight for each node beyond the first that it spans.
using Net = std::int32_t;
/// A node for every vertex.
using Assignment = std::vector<NodeId>;

/// Nets under construction: append distinct pins, then `close`.
struct NetList {
  std::vector<std::int64_t> offsets{0};
  std::vector<Vertex> pins;
  std::vector<Weight> weights;

  [[nodiscard]] std::span<const Vertex> pins_of(Net net) const {
    return {pins.data() + offsets[net], pins.data() + offsets[net + 1]};
  }
  [[nodiscard]] std::span<const Vertex> open_pins() const {
    return std::span(pins).subspan(offsets.back());
  }
  void discard() { pins.resize(offsets.back()); }
  /// Ends the open net, and discards one that can never cost anything.
  void close(Weight weight);
};

/// Every net has at least two pins and a positive weight.
class Hypergraph {
 public:
  Hypergraph(std::vector<Weight> vertex_weights, NetList nets,
             std::shared_ptr<const Rules> rules = nullptr);

  /// Null where the vertices may go anywhere.
  [[nodiscard]] const Rules* rules() const { return rules_.get(); }
  [[nodiscard]] Hypergraph without_rules() const { return {weights_, nets_}; }

  [[nodiscard]] Vertex vertex_count() const { return static_cast<Vertex>(weights_.size()); }
  [[nodiscard]] Net net_count() const { return static_cast<Net>(nets_.weights.size()); }
  [[nodiscard]] std::int64_t pin_count() const { return std::ssize(nets_.pins); }

  [[nodiscard]] Weight weight(Vertex vertex) const { return weights_[vertex]; }
  [[nodiscard]] std::span<const Weight> weights() const { return weights_; }
  [[nodiscard]] Weight total_weight() const { return total_weight_; }
  [[nodiscard]] Weight net_weight(Net net) const { return nets_.weights[net]; }
  [[nodiscard]] std::span<const Weight> net_weights() const { return nets_.weights; }

  [[nodiscard]] std::span<const Vertex> pins(Net net) const { return nets_.pins_of(net); }
  /// Where the net starts in any array that has an element for each pin.
  [[nodiscard]] std::int64_t first_pin(Net net) const { return nets_.offsets[net]; }
  [[nodiscard]] std::span<const Net> nets(Vertex vertex) const {
    return {incidence_.data() + incidence_offsets_[vertex],
            incidence_.data() + incidence_offsets_[vertex + 1]};
  }

 private:
  std::vector<Weight> weights_;
  Weight total_weight_;
  NetList nets_;
  std::vector<std::int64_t> incidence_offsets_;
  std::vector<Net> incidence_;
  std::shared_ptr<const Rules> rules_;
};

/// A vertex for each label, without the unlabelled vertices. Nets that become identical are merged.
[[nodiscard]] Hypergraph contract(const Hypergraph& graph, const Labels& labels);

/// The same for rules, which may be null.
[[nodiscard]] std::shared_ptr<const Rules> contract(const Rules* rules, const Labels& labels);

[[nodiscard]] Weight net_cost(const Hypergraph& graph, const Assignment& node_of, NodeId nodes);

[[nodiscard]] Labels connected_components(const Hypergraph& graph);

/// The sets that nets connect within a node. Placing them anew, each whole, never raises the cost.
[[nodiscard]] Labels connected_pieces(const Hypergraph& graph, const Assignment& node_of,
                                      NodeId nodes);

}  // namespace kinplace::detail
