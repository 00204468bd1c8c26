#include "planner/core/connectivity.hpp"

#include <algorithm>
#include <atomic>

namespace kinplace::detail {
namespace {

class SharedSets {
 public:
  explicit SharedSets(Vertex size) : above_(tabulate(size, [](Vertex vertex) { return vertex; })) {}

  /// Returns the root of the joined set.
  Vertex join(Vertex a, Vertex b) {
    while ((a = root(a)) != (b = root(b))) {
      Vertex high = std::max(a, b);
      if (link(high).compare_exchange_weak(high, std::min(a, b), std::memory_order_relaxed)) {
        return std::min(a, b);
      }
    }
    return a;
  }

  Labels labels() {
    return Labels::by_leader(
        tabulate(std::ssize(above_), [&](Vertex vertex) { return root(vertex); }));
  }

 private:
  std::atomic_ref<Vertex> link(Vertex vertex) { return std::atomic_ref(above_[vertex]); }

  Vertex root(Vertex vertex) {
    while (true) {
      const Vertex parent = link(vertex).load(std::memory_order_relaxed);
      const Vertex grandparent = link(parent).load(std::memory_order_relaxed);
      if (grandparent == parent) {
        return parent;
      }
      link(vertex).store(grandparent, std::memory_order_relaxed);
      vertex = grandparent;
    }
  }

  Buffer<Vertex> above_;
};

template <class NodeOf>
void join_along_arcs(const Hypergraph& graph, const NodeOf& node_of, SharedSets& sets) {
  const auto join = [&](Vertex vertex) {
    Vertex root = vertex;
    for (const Arc& arc : graph.arcs(vertex)) {
      if (arc.to < vertex && node_of(arc.to) == node_of(vertex)) {
        root = sets.join(root, arc.to);
      }
    }
  };
  for_each_index(graph.vertex_count(), join, 4 * graph.vertex_chunk());
}

template <class NodeOf>
Labels find_pieces(const Hypergraph& graph, NodeId nodes, const NodeOf& node_of) {
  SharedSets sets(graph.vertex_count());
  if (graph.is_plain()) {
    join_along_arcs(graph, node_of, sets);
    return sets.labels();
  }
  const std::int32_t chunk = std::max(4 * graph.chunk_of(graph.net_count()), nodes);
  for_chunks(graph.net_count(), chunk, [&](Net begin, Net end) {
    std::vector<std::pair<Net, Vertex>> last_on(nodes, {unlabelled, 0});
    for (Net net = begin; net < end; ++net) {
      for (const Vertex pin : graph.pins(net)) {
        auto& last = last_on[node_of(pin)];
        last = {net, last.first == net ? sets.join(pin, last.second) : pin};
      }
    }
  });
  return sets.labels();
}

}  // namespace

Labels connected_components(const Hypergraph& graph) {
  return find_pieces(graph, 1, [](Vertex) { return 0; });
}

Labels connected_pieces(const Hypergraph& graph, const Assignment& node_of, NodeId nodes) {
  return find_pieces(graph, nodes, [&](Vertex vertex) { return node_of[vertex]; });
}

}  // namespace kinplace::detail
