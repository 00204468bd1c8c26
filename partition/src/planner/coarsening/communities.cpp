#include "planner/coarsening/communities.hpp"

#include <numeric>
#include <utility>

#include "planner/coarsening/sub_rounds.hpp"
#include "planner/core/contraction.hpp"
#include "planner/core/tally.hpp"

namespace kinplace::detail {
namespace {

/// The ties of an incidence graph are scaled to about this sum, and are then at least 1 each.
constexpr std::int64_t all_ties = most_plain_weight / 2;

/// Returns the bipartite graph of vertices and nets. The vertices keep their numbers, and the nets
/// follow. Each weighs as much as its edges.
Hypergraph incidence_graph(const Hypergraph& graph, Tie tie) {
  const auto strength = [&](Vertex pin, Net net) {
    const auto weight = static_cast<double>(graph.net_weight(net));
    return tie == Tie::by_weight ? weight : weight * graph.degree(pin) / graph.pins(net).size();
  };
  const Buffer<double> sums = tabulate(graph.net_count(), [&](Net net) {
    return std::accumulate(graph.pins(net).begin(), graph.pins(net).end(), 0.0,
                           [&](double sum, Vertex pin) { return sum + strength(pin, net); });
  });
  const double scale = all_ties / std::accumulate(sums.begin(), sums.end(), 0.0);
  const Vertex vertices = graph.vertex_count();
  const Vertex size = vertices + graph.net_count();
  RaggedArray<Arc> arcs{tabulate(size + 1, [&](Vertex at) {
    return at < vertices ? graph.degree(at) : at < size ? std::ssize(graph.pins(at - vertices)) : 0;
  })};
  arcs.items.resize(prefix_sums<std::int64_t>(arcs.offsets));
  VertexData volumes{std::vector<Weight>(size)};
  const auto fill = [&](Vertex at) {
    Arc* next = arcs[at].data();
    for (const std::int32_t end : at < vertices ? graph.nets(at) : graph.pins(at - vertices)) {
      const double weight = at < vertices ? strength(at, end) : strength(end, at - vertices);
      *next = {at < vertices ? vertices + end : end, static_cast<std::int32_t>(weight * scale) + 1};
      volumes.weights[at] += next++->weight;
    }
  };
  for_each_index(size, fill, graph.chunk_of(size));
  return {std::move(volumes), std::move(arcs)};
}

/// One level of the Louvain method, in which vertices join the neighbouring community that raises
/// the modularity most.
class LocalMoving {
 public:
  explicit LocalMoving(const Hypergraph& graph)
      : graph_(graph),
        community_of_(tabulate(graph.vertex_count(), [](Vertex vertex) { return vertex; })),
        volumes_(graph.weights().begin(), graph.weights().end()) {}

  Labels run(Random& random) {
    constexpr int most_sweeps = 3;
    const Vertex size = graph_.vertex_count();
    std::int64_t moved = size;
    for (int sweep = 0; sweep < most_sweeps && moved > size / 100; ++sweep) {
      const SubRounds order(0, size, graph_.vertex_chunk(), random.next());
      moved = 0;
      for (int sub_round = 0; sub_round < SubRounds::count; ++sub_round) {
        moved += move(order, sub_round);
      }
    }
    std::vector<std::uint8_t> is_used(size, 0);
    for_each_index(size, [&](Vertex vertex) { store_shared(is_used[community_of_[vertex]], 1); });
    const Labels used = Labels::select(size, [&](Vertex vertex) { return is_used[vertex] != 0; });
    return {Labels{{community_of_.begin(), community_of_.end()}}.expand(used.of), used.count};
  }

 private:
  using Change = std::pair<Vertex, Vertex>;

  std::int64_t move(const SubRounds& order, int sub_round) {
    const auto changes = order.collect<Change>(sub_round, [&](const auto& vertices, auto& found) {
      Tally<std::uint32_t>& ties = ties_.local();
      ties.reserve(graph_.vertex_count());
      vertices([&](Vertex vertex) {
        if (const Vertex best = best_community(vertex, ties); best != community_of_[vertex]) {
          found.emplace_back(vertex, best);
        }
      });
    });
    for (const auto& [vertex, community] : changes) {
      volumes_[std::exchange(community_of_[vertex], community)] -= graph_.weight(vertex);
      volumes_[community] += graph_.weight(vertex);
    }
    return std::ssize(changes);
  }

  Vertex best_community(Vertex vertex, Tally<std::uint32_t>& ties) const {
    for (const Arc& arc : graph_.arcs(vertex)) {
      ties.add(community_of_[arc.to], arc.weight);
    }
    const double share = static_cast<double>(graph_.weight(vertex)) / graph_.total_weight();
    Vertex best = community_of_[vertex];
    double best_gain = ties[best] - share * (volumes_[best] - graph_.weight(vertex));
    ties.drain([&](Vertex community, std::uint32_t weight) {
      if (const double gain = weight - share * volumes_[community]; gain > best_gain) {
        best_gain = gain;
        best = community;
      }
    });
    return best;
  }

  const Hypergraph& graph_;
  Buffer<Vertex> community_of_;
  std::vector<Weight> volumes_;
  PerThread<Tally<std::uint32_t>> ties_;
};

}  // namespace

std::vector<std::int32_t> find_communities(const Hypergraph& graph, Tie tie, Random& random) {
  Labels communities{std::vector<std::int32_t>(graph.vertex_count(), 0)};
  if (graph.net_count() == 0 || graph.pin_count() + graph.vertex_count() > all_ties) {
    return communities.of;
  }
  std::iota(communities.of.begin(), communities.of.end(), 0);
  for (Hypergraph level = incidence_graph(graph, tie); level.pin_count() > 0;) {
    const Labels merged = LocalMoving(level).run(random);
    communities.of = communities.expand(merged.of);
    if (merged.count >= level.vertex_count() - level.vertex_count() / 100) {
      break;
    }
    level = contract(level, merged);
  }
  return std::move(communities.of);
}

}  // namespace kinplace::detail
