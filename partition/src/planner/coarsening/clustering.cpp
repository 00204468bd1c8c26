#include "planner/coarsening/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include "planner/core/whole_loop.hpp"

namespace kinplace::detail {
namespace {

constexpr Vertex nobody = -1;

/// The ratings of one vertex's neighbouring clusters.
struct Ratings {
  std::vector<float> of;
  std::vector<Vertex> rated;
};

struct Choice {
  Vertex cluster = nobody;    ///< The best that has room.
  Vertex favourite = nobody;  ///< The best of all.
};

/// Vertices choose in parallel, a batch at a time, and then join in order, so the clusters do not
/// depend on the threads (Gottesbüren and Hamann).
class Clusterer {
 public:
  Clusterer(const Hypergraph& graph, std::span<const std::int32_t> regions,
            const ClusterRules& rules, Random& random)
      : graph_(graph),
        regions_(regions),
        rules_(rules),
        mean_weight_(static_cast<float>(graph.total_weight() + 1) / graph.vertex_count()),
        salt_(random.next()),
        order_(random.permutation(graph.vertex_count())),
        leader_(graph.vertex_count()),
        weights_(graph.weights().begin(), graph.weights().end()),
        alone_(graph.vertex_count(), 1),
        choices_(graph.vertex_count()),
        count_(graph.vertex_count()) {
    std::iota(leader_.begin(), leader_.end(), 0);
  }

  void join_neighbours() {
    constexpr Vertex batches = 32;
    constexpr Vertex grain = 128;
    const Vertex size = graph_.vertex_count();
    const Vertex batch = size / batches + 1;
    tbb::enumerable_thread_specific<Ratings> scratch;
    for (Vertex first = 0; first < size && count_ > rules_.count; first += batch) {
      const tbb::blocked_range<Vertex> range(first, first + std::min(batch, size - first), grain);
      const auto choose_all = [&](const tbb::blocked_range<Vertex>& part) {
        choose_each(part.begin(), part.end(), scratch.local());
      };
      WholeLoop loop;
      range.is_divisible() ? tbb::parallel_for(range, choose_all, loop) : choose_all(range);
      for (Vertex i = range.begin(); i < range.end(); ++i) {
        if (const Vertex cluster = choices_[order_[i]].cluster; cluster != nobody) {
          join(order_[i], leader_[cluster]);
        }
      }
    }
  }

  /// Leaves around a full cluster, and vertices without nets, would stall the coarsening. They
  /// join others that wanted the same cluster.
  void join_rejected() {
    if (count_ < graph_.vertex_count() - graph_.vertex_count() / 4) {
      return;
    }
    std::unordered_map<std::int64_t, Vertex> open_cluster;
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      if (alone_[vertex] != 0 && choices_[vertex].cluster == nobody) {
        const std::int64_t wish = (std::int64_t{region(vertex)} << 32) + choices_[vertex].favourite;
        const auto [open, is_first] = open_cluster.try_emplace(wish, vertex);
        if (!is_first && !join(vertex, open->second)) {
          open->second = vertex;
        }
      }
    }
  }

  [[nodiscard]] Labels labels() const {
    const Labels leaders = Labels::select(graph_.vertex_count(),
                                          [&](Vertex vertex) { return leader_[vertex] == vertex; });
    Labels labels{.of = leader_, .count = leaders.count};
    for (auto& label : labels.of) {
      label = leaders.of[label];
    }
    return labels;
  }

 private:
  [[nodiscard]] std::int32_t region(Vertex vertex) const {
    return regions_.empty() ? 0 : regions_[vertex];
  }

  bool join(Vertex vertex, Vertex cluster) {
    if (alone_[vertex] == 0 || vertex == cluster || count_ <= rules_.count ||
        weights_[vertex] + weights_[cluster] > rules_.weight) {
      return false;
    }
    leader_[vertex] = cluster;
    weights_[cluster] += weights_[vertex];
    alone_[vertex] = alone_[cluster] = 0;
    --count_;
    return true;
  }

  void choose_each(Vertex first, Vertex end, Ratings& ratings) {
    ratings.of.resize(graph_.vertex_count());
    for (Vertex i = first; i < end; ++i) {
      if (const Vertex vertex = order_[i]; alone_[vertex] != 0) {
        rate_neighbours(vertex, ratings);
        choices_[vertex] = choose(vertex, ratings);
      }
    }
  }

  /// A large net is rated on a window of its pins, so that no family costs its size squared.
  void rate_neighbours(Vertex vertex, Ratings& ratings) const {
    constexpr std::size_t window = 16;
    for (const Net net : graph_.nets(vertex)) {
      auto pins = graph_.pins(net);
      const float share = static_cast<float>(graph_.net_weight(net)) / (pins.size() - 1);
      if (pins.size() > 2 * window) {
        pins = pins.subspan(scramble(salt_ + vertex) % (pins.size() - window + 1), window);
      }
      for (const Vertex pin : pins) {
        float& rating = ratings.of[leader_[pin]];
        if (rating == 0) {
          ratings.rated.push_back(leader_[pin]);
        }
        rating += share;
      }
    }
  }

  /// Among equal ratings a vertex that is still alone wins, and then chance decides.
  [[nodiscard]] float appeal(Vertex vertex, Vertex cluster, float rating) const {
    const auto chance = scramble(salt_ + cluster + (std::uint64_t(vertex) << 32)) % 1024;
    rating *= 1 + static_cast<float>(chance) * 1e-6F + static_cast<float>(alone_[cluster]) * 2e-3F;
    return rules_.favour_light ? rating / std::sqrt(weights_[cluster] + mean_weight_) : rating;
  }

  Choice choose(Vertex vertex, Ratings& ratings) const {
    Choice choice;
    float best = 0;
    float best_of_all = 0;
    for (const Vertex cluster : ratings.rated) {
      const float rating = std::exchange(ratings.of[cluster], 0);
      if (cluster == vertex || region(cluster) != region(vertex)) {
        continue;
      }
      if (rating > best_of_all) {
        best_of_all = rating;
        choice.favourite = cluster;
      }
      if (weights_[vertex] + weights_[cluster] > rules_.weight) {
        continue;
      }
      if (const float score = appeal(vertex, cluster, rating); score > best) {
        best = score;
        choice.cluster = cluster;
      }
    }
    ratings.rated.clear();
    return choice;
  }

  const Hypergraph& graph_;
  std::span<const std::int32_t> regions_;
  ClusterRules rules_;
  float mean_weight_;
  std::uint64_t salt_;
  std::vector<Vertex> order_;
  std::vector<Vertex> leader_;
  std::vector<Weight> weights_;  ///< Of clusters, by leader.
  std::vector<std::uint8_t> alone_;
  std::vector<Choice> choices_;
  Vertex count_;
};

}  // namespace

Labels find_clusters(const Hypergraph& graph, std::span<const std::int32_t> regions,
                     const ClusterRules& rules, Random& random) {
  Clusterer clusterer(graph, regions, rules, random);
  clusterer.join_neighbours();
  clusterer.join_rejected();
  return clusterer.labels();
}

}  // namespace kinplace::detail
