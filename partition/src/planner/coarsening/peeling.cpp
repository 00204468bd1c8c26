#include "planner/coarsening/peeling.hpp"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

namespace kinplace::detail {
namespace {

class Peeler {
 public:
  Peeler(const Hypergraph& graph, std::span<const std::int32_t> regions, Weight heaviest)
      : graph_(graph),
        regions_(regions),
        heaviest_(heaviest),
        weights_(graph.weights().begin(), graph.weights().end()),
        degrees_(graph.vertex_count()),
        inner_pins_(graph.net_count(), 0),
        open_(regions.empty() ? 1 : std::ranges::max(regions) + 1) {
    joins_.reserve(graph.vertex_count());
    for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
      degrees_[vertex] = static_cast<std::int32_t>(graph.nets(vertex).size());
    }
    for (Net net = 0; net < graph.net_count(); ++net) {
      for (const Vertex pin : graph.pins(net)) {
        inner_pins_[net] += degrees_[pin] > 1 ? 1 : 0;
      }
    }
  }

  Labels run() {
    for (Net first = 0; first < graph_.net_count(); ++first) {
      for (Net net = first; net != unlabelled && is_outermost(net);) {
        net = gather(net);
      }
    }
    for (Net net = 0; net < graph_.net_count(); ++net) {
      if (inner_pins_[net] != done) {
        gather(net);
      }
    }
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      if (degrees_[vertex] == 0) {
        bundle(vertex, graph_.net_count());
      }
    }
    Labels labels = Labels::select(graph_.vertex_count(),
                                   [&](Vertex vertex) { return degrees_[vertex] != joined; });
    for (const auto& [vertex, leader] : std::views::reverse(joins_)) {
      labels.of[vertex] = labels.of[leader];
    }
    return labels;
  }

 private:
  static constexpr std::int32_t done = -1;
  static constexpr std::int32_t joined = -1;

  /// The cluster that a region's next leaf on that net may join.
  struct Opening {
    Net net = unlabelled;
    Vertex cluster = 0;
  };

  [[nodiscard]] bool is_outermost(Net net) const {
    return inner_pins_[net] != done && inner_pins_[net] <= 1;
  }
  [[nodiscard]] std::int32_t region(Vertex vertex) const {
    return regions_.empty() ? 0 : regions_[vertex];
  }

  bool join(Vertex vertex, Vertex cluster) {
    if (weights_[vertex] + weights_[cluster] > heaviest_ || region(vertex) != region(cluster)) {
      return false;
    }
    weights_[cluster] += weights_[vertex];
    degrees_[vertex] = joined;
    joins_.emplace_back(vertex, cluster);
    return true;
  }

  /// Adds the leaf to the net's open cluster if it fits. Returns whether it starts a cluster
  /// instead.
  bool bundle(Vertex leaf, Net net) {
    Opening& open = open_[region(leaf)];
    if (open.net == net && join(leaf, open.cluster)) {
      return false;
    }
    if (open.net != net || weights_[leaf] < weights_[open.cluster]) {
      open = {net, leaf};
    }
    return true;
  }

  /// Bundles the net's leaves. If they make one cluster with its only other pin, the net is gone;
  /// where that pin is then a leaf, returns its last net.
  Net gather(Net net) {
    const std::int32_t inner = std::exchange(inner_pins_[net], done);
    Vertex stem = unlabelled;
    Vertex cluster = unlabelled;
    std::int32_t clusters = 0;
    for (const Vertex pin : graph_.pins(net)) {
      if (degrees_[pin] > 1) {
        stem = pin;
      } else if (bundle(pin, net)) {
        cluster = pin;
        ++clusters;
      }
    }
    if (clusters == 1 && inner == 0) {
      degrees_[cluster] = 0;
    }
    if (clusters != 1 || inner != 1 || !join(cluster, stem) || --degrees_[stem] > 1) {
      return unlabelled;
    }
    for (const Net last : graph_.nets(stem)) {
      if (inner_pins_[last] != done) {
        --inner_pins_[last];
        return last;
      }
    }
    return unlabelled;
  }

  const Hypergraph& graph_;
  std::span<const std::int32_t> regions_;
  Weight heaviest_;
  std::vector<Weight> weights_;
  std::vector<std::int32_t> degrees_;     ///< The number of each vertex's remaining nets.
  std::vector<std::int32_t> inner_pins_;  ///< The number of each net's pins that are not leaves.
  std::vector<Opening> open_;             ///< The open cluster of each region.
  std::vector<std::pair<Vertex, Vertex>> joins_;
};

}  // namespace

Labels peel(const Hypergraph& graph, std::span<const std::int32_t> regions, Weight heaviest) {
  return Peeler(GeneralLayout(graph).graph(), regions, heaviest).run();
}

}  // namespace kinplace::detail
