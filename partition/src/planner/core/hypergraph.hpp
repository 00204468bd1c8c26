// The planner's model: weighted vertices, and nets that join them. A net costs its weight for each
// node beyond the first that it spans (the connectivity metric).
//
// There are two layouts. The general one lists the pins of each net and the nets of each vertex. A
// plain graph, whose nets all have two pins, instead lists the arcs of each vertex. That takes a
// third of the memory, and its gains need no counts of pins.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "partition/planner_steps.hpp"
#include "planner/core/rules.hpp"

namespace kinplace::detail {

/// The number of a net.
using Net = std::int32_t;
/// A node for every vertex.
using Assignment = std::vector<NodeId>;

/// What the vertices weigh and ask for.
struct VertexData {
  /// The main weight of each vertex, for phases that balance only one. With columns, it is about
  /// their mean.
  std::vector<Weight> weights;
  /// The columns are scaled to about the same total. There are none if the vertices have one
  /// weight.
  Columns columns{};
  /// The rules are null if the vertices may go anywhere.
  std::shared_ptr<const Rules> rules{};

  [[nodiscard]] Vertex count() const { return static_cast<Vertex>(weights.size()); }
  /// Returns the total weight in the unit in which moves are measured, which is the first weight.
  [[nodiscard]] Weight movable_weight() const;
  /// Returns the data of a vertex for each label.
  [[nodiscard]] VertexData contract(const Labels& labels) const;
  /// Returns the weights of some vertices, without their rules.
  [[nodiscard]] VertexData select(std::span<const Vertex> vertices) const;
};

/// Nets under construction: append distinct pins, then call `close`.
struct NetList {
  RaggedArray<Vertex> pins;
  Buffer<Weight> weights;

  /// Ends the open net, and discards one that can never cost anything.
  void close(Weight weight);
};

/// One direction of a plain graph's edge.
struct Arc {
  Vertex to;
  std::int32_t weight;
};

/// The most that the edges of a plain graph may weigh together.
inline constexpr Weight most_plain_weight = std::numeric_limits<std::int32_t>::max();

/// Every net has at least two pins and a positive weight.
class Hypergraph {
 public:
  Hypergraph(VertexData vertices, NetList nets);
  /// Makes a plain graph. Each edge is listed at both of its ends.
  Hypergraph(VertexData vertices, RaggedArray<Arc> arcs);

  [[nodiscard]] const VertexData& vertices() const { return vertices_; }
  [[nodiscard]] const Rules* rules() const { return vertices_.rules.get(); }
  [[nodiscard]] const Columns& columns() const { return vertices_.columns; }
  [[nodiscard]] Weight weight(Vertex vertex) const { return vertices_.weights[vertex]; }
  [[nodiscard]] std::span<const Weight> weights() const { return vertices_.weights; }
  [[nodiscard]] Weight total_weight() const { return total_weight_; }

  [[nodiscard]] Vertex vertex_count() const { return vertices_.count(); }
  [[nodiscard]] Net net_count() const {
    return is_plain_ ? static_cast<Net>(pin_count() / 2) : nets_.pins.count();
  }
  [[nodiscard]] std::int64_t pin_count() const {
    return std::ssize(arcs_.items) + std::ssize(nets_.pins.items);
  }
  [[nodiscard]] std::int64_t degree(Vertex vertex) const {
    return is_plain_ ? std::ssize(arcs(vertex)) : std::ssize(nets(vertex));
  }
  /// Returns how many of `count` vertices or nets make a chunk of a parallel loop over their pins.
  /// It is a multiple of Bitmap::word_size.
  [[nodiscard]] std::int32_t chunk_of(std::int32_t count) const;
  [[nodiscard]] std::int32_t vertex_chunk() const { return chunk_of(vertex_count()); }

  [[nodiscard]] bool is_plain() const { return is_plain_; }
  /// Only a plain graph has arcs.
  [[nodiscard]] std::span<const Arc> arcs(Vertex vertex) const { return arcs_[vertex]; }

  /// The accessors from here to `first_pin` need the general layout.
  [[nodiscard]] Weight net_weight(Net net) const { return nets_.weights[net]; }
  [[nodiscard]] std::span<const Weight> net_weights() const { return nets_.weights; }
  [[nodiscard]] std::span<const Vertex> pins(Net net) const { return nets_.pins[net]; }
  [[nodiscard]] std::span<const Net> nets(Vertex vertex) const { return incidence_[vertex]; }
  /// Returns where the net starts in any array that has an element for each pin.
  [[nodiscard]] std::int64_t first_pin(Net net) const { return nets_.pins.offsets[net]; }

  void set_rules(Rules rules) { vertices_.rules = std::make_shared<const Rules>(std::move(rules)); }
  /// Returns a copy whose vertices may go anywhere.
  [[nodiscard]] Hypergraph without_rules() const;

 private:
  VertexData vertices_;
  Weight total_weight_;
  bool is_plain_;
  NetList nets_;
  RaggedArray<Net> incidence_;
  RaggedArray<Arc> arcs_;
};

/// A hypergraph in the general layout. It is a copy only if the original is plain.
class GeneralLayout {
 public:
  explicit GeneralLayout(const Hypergraph& graph);
  [[nodiscard]] const Hypergraph& graph() const { return copy_ ? *copy_ : original_; }

 private:
  const Hypergraph& original_;
  std::optional<Hypergraph> copy_;
};

[[nodiscard]] Weight net_cost(const Hypergraph& graph, const Assignment& node_of, NodeId nodes);

}  // namespace kinplace::detail
