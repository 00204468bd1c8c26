#include "planner/trees/forest.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

class BreadthFirstWalk {
 public:
  BreadthFirstWalk(const Hypergraph& graph, Forest& forest)
      : graph_(graph),
        forest_(forest),
        reached_(graph.vertex_count(), false),
        followed_(graph.net_count(), false) {}

  void reach(Vertex vertex, Position parent) {
    if (!reached_[vertex]) {
      reached_[vertex] = true;
      forest_.vertex.push_back(vertex);
      forest_.parent.push_back(parent);
    }
  }

  void expand(Position position) {
    look_ahead(position);
    forest_.first_brood.push_back(static_cast<std::int32_t>(forest_.broods.size()));
    for (const Net net : graph_.nets(forest_.vertex[position])) {
      if (!followed_[net]) {
        followed_[net] = true;
        follow(net, position);
      }
    }
  }

 private:
  /// The walk jumps about in memory, so it starts to load the nets and pins that it needs soon.
  void look_ahead(Position position) const {
    constexpr Position distance = 8;
    if (position < forest_.size() - 2 * distance) {
      __builtin_prefetch(graph_.nets(forest_.vertex[position + 2 * distance]).data());
      for (const Net net : graph_.nets(forest_.vertex[position + distance])) {
        __builtin_prefetch(graph_.pins(net).data());
      }
    }
  }

  void follow(Net net, Position from) {
    const Position first = forest_.size();
    for (const Vertex pin : graph_.pins(net)) {
      reach(pin, from);
    }
    if (forest_.size() > first) {
      forest_.broods.push_back({first, forest_.size(), graph_.net_weight(net)});
    }
    if (forest_.size() - first + 1 < std::ssize(graph_.pins(net))) {
      forest_.complete = false;
    }
  }

  const Hypergraph& graph_;
  Forest& forest_;
  std::vector<bool> reached_;
  std::vector<bool> followed_;
};

}  // namespace

Forest::Forest(const Hypergraph& graph) {
  vertex.reserve(graph.vertex_count());
  parent.reserve(graph.vertex_count());
  first_brood.reserve(graph.vertex_count() + 1);
  broods.reserve(graph.net_count());
  BreadthFirstWalk walk(graph, *this);
  Position next = 0;
  for (Vertex root = graph.vertex_count() - 1; root >= 0; --root) {
    walk.reach(root, no_position);
    for (; next < size(); ++next) {
      walk.expand(next);
    }
  }
  first_brood.push_back(static_cast<std::int32_t>(broods.size()));
  weight.resize(size());
  for_each_index(size(), [&](Position at) { weight[at] = graph.weight(vertex[at]); });
}

Weight Forest::cost(std::span<const NodeId> node_at, NodeId nodes) const {
  Weight sum = 0;
  std::vector<const Brood*> last_on(nodes, nullptr);
  for (const Brood& brood : broods) {
    last_on[node_at[parent[brood.first]]] = &brood;
    for (const Position member : brood.members()) {
      sum += std::exchange(last_on[node_at[member]], &brood) != &brood ? brood.price : 0;
    }
  }
  return sum;
}

}  // namespace kinplace::detail
