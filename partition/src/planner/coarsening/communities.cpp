#include "planner/coarsening/communities.hpp"

#include <numeric>
#include <utility>

namespace kinplace::detail {
namespace {

using StarVertex = std::int32_t;

struct Edge {
  StarVertex to;
  float weight;
};

struct Graph {
  std::vector<std::int64_t> offsets{0};
  std::vector<Edge> edges;
  std::vector<double> volumes;  ///< The weight of a point's edges, those contracted away included.

  [[nodiscard]] StarVertex size() const { return static_cast<StarVertex>(volumes.size()); }
  [[nodiscard]] std::span<const Edge> edges_of(StarVertex point) const {
    return {edges.data() + offsets[point], edges.data() + offsets[point + 1]};
  }
  void close_point(double volume) {
    offsets.push_back(std::ssize(edges));
    volumes.push_back(volume);
  }
};

/// Sums edge weights by the community that they lead to.
class Ties {
 public:
  explicit Ties(StarVertex size) : weights_(size, 0) {}

  void add(std::span<const Edge> edges, const std::vector<StarVertex>& community_of) {
    for (const Edge& edge : edges) {
      const StarVertex community = community_of[edge.to];
      if (weights_[community] == 0) {
        reached_.push_back(community);
      }
      weights_[community] += edge.weight;
    }
  }

  [[nodiscard]] float to(StarVertex community) const { return weights_[community]; }

  template <class Visit>
  void drain(Visit visit) {
    for (const StarVertex community : reached_) {
      visit(community, std::exchange(weights_[community], 0));
    }
    reached_.clear();
  }

 private:
  std::vector<float> weights_;
  std::vector<StarVertex> reached_;
};

/// The vertices keep their numbers, and the nets follow.
Graph incidence_graph(const Hypergraph& graph, Tie tie) {
  Graph result;
  result.edges.reserve(2 * graph.pin_count());
  double volume = 0;
  const auto add_edge = [&](StarVertex to, Vertex pin, Net net) {
    auto weight = static_cast<float>(graph.net_weight(net));
    if (tie == Tie::by_degree) {
      weight *= static_cast<float>(graph.nets(pin).size()) / graph.pins(net).size();
    }
    result.edges.push_back({to, weight});
    volume += weight;
  };
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    for (const Net net : graph.nets(vertex)) {
      add_edge(graph.vertex_count() + net, vertex, net);
    }
    result.close_point(std::exchange(volume, 0));
  }
  for (Net net = 0; net < graph.net_count(); ++net) {
    for (const Vertex pin : graph.pins(net)) {
      add_edge(pin, pin, net);
    }
    result.close_point(std::exchange(volume, 0));
  }
  return result;
}

Labels renumber(std::vector<StarVertex> community_of) {
  std::vector<StarVertex> numbers(community_of.size(), unlabelled);
  Labels labels{.of = std::move(community_of)};
  for (StarVertex& community : labels.of) {
    if (numbers[community] == unlabelled) {
      numbers[community] = labels.count++;
    }
    community = numbers[community];
  }
  return labels;
}

/// Each point in turn joins the neighbouring community that raises the modularity most.
Labels move_points(const Graph& graph, Random& random) {
  constexpr int most_sweeps = 3;
  const double total = std::reduce(graph.volumes.begin(), graph.volumes.end());
  const std::vector<StarVertex> order = random.permutation(graph.size());
  std::vector<double> volumes = graph.volumes;
  std::vector<StarVertex> community_of(graph.size());
  std::iota(community_of.begin(), community_of.end(), 0);
  Ties ties(graph.size());
  StarVertex moved = graph.size();
  for (int sweep = 0; sweep < most_sweeps && moved > graph.size() / 100; ++sweep) {
    moved = 0;
    for (const StarVertex point : order) {
      ties.add(graph.edges_of(point), community_of);
      const double share = graph.volumes[point] / total;
      StarVertex best = community_of[point];
      volumes[best] -= graph.volumes[point];
      double best_gain = ties.to(best) - share * volumes[best];
      ties.drain([&](StarVertex community, float weight) {
        if (const double gain = weight - share * volumes[community]; gain > best_gain) {
          best_gain = gain;
          best = community;
        }
      });
      volumes[best] += graph.volumes[point];
      moved += std::exchange(community_of[point], best) != best ? 1 : 0;
    }
  }
  return renumber(std::move(community_of));
}

Graph contract(const Graph& graph, const Labels& communities) {
  std::vector<StarVertex> first(communities.count, unlabelled);
  std::vector<StarVertex> next(graph.size());
  for (StarVertex point = 0; point < graph.size(); ++point) {
    next[point] = std::exchange(first[communities.of[point]], point);
  }
  Graph result;
  Ties ties(communities.count);
  for (StarVertex community = 0; community < communities.count; ++community) {
    double volume = 0;
    for (StarVertex point = first[community]; point != unlabelled; point = next[point]) {
      ties.add(graph.edges_of(point), communities.of);
      volume += graph.volumes[point];
    }
    ties.drain([&](StarVertex other, float weight) {
      if (other != community) {
        result.edges.push_back({other, weight});
      }
    });
    result.close_point(volume);
  }
  return result;
}

}  // namespace

std::vector<std::int32_t> find_communities(const Hypergraph& graph, Tie tie, Random& random) {
  std::vector<StarVertex> community_of(graph.vertex_count());
  std::iota(community_of.begin(), community_of.end(), 0);
  for (Graph level = incidence_graph(graph, tie); !level.edges.empty();) {
    const Labels communities = move_points(level, random);
    for (StarVertex& community : community_of) {
      community = communities.of[community];
    }
    if (communities.count >= level.size() - level.size() / 100) {
      break;
    }
    level = contract(level, communities);
  }
  return community_of;
}

}  // namespace kinplace::detail
