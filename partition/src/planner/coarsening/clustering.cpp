#include "planner/coarsening/clustering.hpp"

#include <algorithm>
#include <utility>

#include "planner/coarsening/sub_rounds.hpp"
#include "planner/core/tally.hpp"

namespace kinplace::detail {
namespace {

class Clusterer {
 public:
  Clusterer(const Hypergraph& graph, std::span<const std::int32_t> regions,
            const ClusterLimits& limits, Random& random)
      : graph_(graph),
        regions_(regions),
        limits_(limits),
        mean_weight_(static_cast<float>(graph.total_weight() + 1) / graph.vertex_count()),
        salt_(random.next()),
        leader_(tabulate(graph.vertex_count(), [](Vertex vertex) { return vertex; })),
        clusters_(tabulate(graph.vertex_count(), [&](Vertex vertex) {
          return Cluster{graph.weight(vertex), 1, unlabelled};
        })) {}

  Labels run() {
    constexpr std::int64_t window = 1 << 16;  // its arcs stay in the cache through all sub-rounds
    const std::int64_t size = graph_.vertex_count();
    std::int64_t joined = 0;
    for (std::int64_t begin = 0; begin < size; begin += window) {
      const std::int64_t end = std::min(begin + window, size);
      const SubRounds order(begin, end, graph_.vertex_chunk(), salt_);
      const std::int64_t wanted = (size - limits_.count) * end / size;
      for (int sub_round = 0; sub_round < SubRounds::count && joined < wanted; ++sub_round) {
        joined += grant(gather_requests(order, sub_round));
      }
    }
    if (joined < std::min(size / 4, size - limits_.count)) {
      join_rejected();
    }
    return Labels::by_leader(leader_);
  }

 private:
  struct Cluster {
    Weight weight;
    std::int32_t size;
    /// The best-rated cluster that had no room for this leader, or `unlabelled`.
    Vertex favourite;
  };

  struct Request {
    Vertex vertex;
    Vertex cluster;
  };

  [[nodiscard]] std::int32_t region(Vertex vertex) const {
    return regions_.empty() ? 0 : regions_[vertex];
  }
  [[nodiscard]] bool is_alone(Vertex vertex) const {
    return leader_[vertex] == vertex && clusters_[vertex].size == 1;
  }

  Buffer<Request> gather_requests(const SubRounds& order, int sub_round) {
    return order.collect<Request>(sub_round, [&](const auto& vertices, Buffer<Request>& requests) {
      Tally<float>& ratings = ratings_.local();
      ratings.reserve(graph_.vertex_count());
      vertices([&](Vertex vertex) {
        if (is_alone(vertex)) {
          rate_neighbours(vertex, ratings);
          if (const Vertex cluster = choose(vertex, ratings); cluster != unlabelled) {
            requests.push_back({vertex, cluster});
          }
        }
      });
    });
  }

  void rate_neighbours(Vertex vertex, Tally<float>& ratings) const {
    constexpr std::size_t sample = 16;
    if (graph_.is_plain()) {
      for (const Arc& arc : graph_.arcs(vertex)) {
        ratings.add(leader_[arc.to], static_cast<float>(arc.weight));
      }
      return;
    }
    for (const Net net : graph_.nets(vertex)) {
      auto pins = graph_.pins(net);
      const float share = static_cast<float>(graph_.net_weight(net)) / (pins.size() - 1);
      if (pins.size() > 2 * sample) {
        pins = pins.subspan(scramble(salt_ + vertex) % (pins.size() - sample + 1), sample);
      }
      for (const Vertex pin : pins) {
        ratings.add(leader_[pin], share);
      }
    }
  }

  /// Returns the cluster with the best rating, which `favour_light` divides by the root of its
  /// weight. Among equals a vertex that is still alone wins, and then chance decides.
  Vertex choose(Vertex vertex, Tally<float>& ratings) {
    const auto seed = static_cast<std::uint32_t>(salt_ + vertex * 0x85ebca6bULL);
    const Weight room = limits_.weight - graph_.weight(vertex);
    std::pair<float, Vertex> best{0, unlabelled};
    std::pair<float, Vertex> favourite{0, unlabelled};
    ratings.drain([&](Vertex leader, float rating) {
      if (leader == vertex || region(leader) != region(vertex)) {
        return;
      }
      const Cluster& cluster = clusters_[leader];
      if (cluster.weight > room) {
        favourite = std::max(favourite, {rating, leader});
        return;
      }
      const auto chance = static_cast<float>((seed ^ leader) * 0x9e3779b9U >> 22);
      float appeal = rating * (1 + chance * 1e-6F + (cluster.size == 1 ? 2e-3F : 0));
      if (limits_.favour_light) {
        appeal *= appeal / (static_cast<float>(cluster.weight) + mean_weight_);
      }
      best = appeal > best.first ? std::pair(appeal, leader) : best;
    });
    clusters_[vertex].favourite = favourite.second;
    return best.second;
  }

  /// Grants the requests, and returns how many vertices have joined a cluster. All first claim
  /// their room in parallel. Those that overfill a cluster, or whose vertex is itself asked for,
  /// are then settled one by one.
  std::int64_t grant(std::span<const Request> requests) {
    constexpr std::int32_t chunk = 1024;
    const auto claim = [&](const Request& request, int sign) {
      add_shared(clusters_[request.cluster].weight, sign * graph_.weight(request.vertex));
      add_shared(clusters_[request.cluster].size, sign);
    };
    if (std::ssize(requests) <= chunk) {
      return std::ranges::count_if(requests, [&](const Request& one) { return join(one); });
    }
    for_each_index(std::ssize(requests), [&](int at) { claim(requests[at], 1); }, chunk);
    const auto confirm = [&](std::int32_t begin, std::int32_t end, Buffer<Request>& conflicts) {
      for (const Request& request : requests.subspan(begin, end - begin)) {
        if (clusters_[request.vertex].size > 1 ||
            clusters_[request.cluster].weight > limits_.weight) {
          conflicts.push_back(request);
        } else {
          leader_[request.vertex] = request.cluster;
        }
      }
    };
    const Buffer<Request> conflicts = collect<Request>(std::ssize(requests), chunk, confirm);
    std::ranges::for_each(conflicts, [&](const Request& request) { claim(request, -1); });
    return std::ssize(requests) -
           std::ranges::count_if(conflicts, [&](const Request& one) { return !join(one); });
  }

  bool join(const Request& request) {
    const Vertex leader = leader_[request.cluster];
    Cluster& cluster = clusters_[leader];
    const Weight weight = graph_.weight(request.vertex);
    if (!is_alone(request.vertex) || leader == request.vertex ||
        cluster.weight + weight > limits_.weight) {
      return false;
    }
    leader_[request.vertex] = leader;
    cluster.weight += weight;
    ++cluster.size;
    return true;
  }

  /// Leaves around a full cluster, and vertices without nets, would stall the coarsening. They join
  /// others that wanted the same cluster (two-hop clustering).
  void join_rejected() {
    const Vertex size = graph_.vertex_count();
    const std::int32_t wishes = size + (regions_.empty() ? 0 : std::ranges::max(regions_)) + 1;
    const auto alike =
        group_by_key<Vertex>(wishes, size, size, [&](Vertex vertex, const auto& emit) {
          if (const Vertex favourite = clusters_[vertex].favourite;
              is_alone(vertex) &&
              (favourite != unlabelled || graph_.degree(vertex) == 0 || !regions_.empty())) {
            emit(favourite == unlabelled ? size + region(vertex) : favourite, vertex);
          }
        });
    for_each_index(wishes, [&](std::int32_t wish) {
      Vertex open = unlabelled;
      for (const Vertex vertex : alike[wish]) {
        open = open != unlabelled && join({vertex, open}) ? open : vertex;
      }
    });
  }

  const Hypergraph& graph_;
  std::span<const std::int32_t> regions_;
  ClusterLimits limits_;
  float mean_weight_;
  std::uint64_t salt_;
  Buffer<Vertex> leader_;
  Buffer<Cluster> clusters_;  ///< Each is at the index of its leader.
  PerThread<Tally<float>> ratings_;
};

}  // namespace

Labels find_clusters(const Hypergraph& graph, std::span<const std::int32_t> regions,
                     const ClusterLimits& limits, Random& random) {
  return Clusterer(graph, regions, limits, random).run();
}

}  // namespace kinplace::detail
