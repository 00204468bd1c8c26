#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include <tbb/parallel_for_each.h>

#include "planner/coarsening/levels.hpp"
#include "planner/core/best_of.hpp"
#include "planner/core/whole_loop.hpp"
#include "planner/initial/starts.hpp"
#include "planner/initial/two_way_fm.hpp"

namespace kinplace::detail {
namespace {

/// On fewer vertices than this, a few growths find all that there is to find. With many nodes most
/// bisections are that small.
constexpr Vertex few_vertices = 40;

Candidate bisect_coarsest(const Hypergraph& graph, const SideLimits& limits, Random& random) {
  const bool is_small = graph.vertex_count() < few_vertices;
  const int growths = is_small ? 2 : 6;
  TwoWayFm search(graph, limits);
  Candidate best;
  for (int growth = 0; growth < growths; ++growth) {
    best.keep_better(search.grow(growth % 2, random));
  }
  if (auto sides = is_small ? std::nullopt : bisect_with_metis(graph, limits, random)) {
    best.keep_better(search.refine(std::move(*sides), random));
  }
  return best;
}

Candidate bisect(const Hypergraph& graph, const SideLimits& limits, Random& random) {
  constexpr Vertex coarsest_size = 120;
  constexpr Vertex fewest_clusters = 40;
  Levels levels(graph, {}, {graph.total_weight() / fewest_clusters + 1, coarsest_size}, random);
  Candidate best = bisect_coarsest(levels.coarsest(), limits, random);
  while (!levels.at_finest()) {
    Assignment sides = levels.uncoarsen(best.node_of);
    best = TwoWayFm(levels.coarsest(), limits).refine(std::move(sides), random);
  }
  return best;
}

/// Some vertices, and the range of nodes that they will be spread over.
struct Part {
  std::shared_ptr<const Hypergraph> graph;
  std::vector<Vertex> originals;
  NodeId first_node;
  NodeId end_node;
  Random random;
};

class Bisector {
 public:
  Bisector(const Goal& goal, const BisectionPlan& plan, Assignment& node_of)
      : goal_(goal), plan_(plan), node_of_(node_of) {}

  void split(const Part& part, tbb::feeder<Part>& feeder) const {
    const NodeId end = end_of_needed_nodes(part);
    if (end - part.first_node == 1 || part.graph->vertex_count() < 2) {
      for (const Vertex original : part.originals) {
        node_of_[original] = part.first_node;
      }
      return;
    }
    const NodeId middle = part.first_node + (end - part.first_node) / 2;
    const SideLimits limits = side_limits(part, middle, end);
    const Candidate sides = best_of(plan_.tries, part.random, [&](int, Random& random) {
      return bisect(*part.graph, limits, random);
    });
    feeder.add(extract(part, sides.node_of, 0, part.first_node, middle));
    feeder.add(extract(part, sides.node_of, 1, middle, end));
  }

 private:
  [[nodiscard]] double capacity(NodeId first, NodeId end) const {
    return std::accumulate(goal_.limits.begin() + first, goal_.limits.begin() + end, 0.0);
  }

  [[nodiscard]] NodeId end_of_needed_nodes(const Part& part) const {
    const Weight total = part.graph->total_weight();
    NodeId end = std::clamp(goal_.occupied, part.first_node + 1, part.end_node);
    if (total <= goal_.limits[part.first_node]) {
      return end;
    }
    double missing = total * (1 + plan_.headroom) - capacity(part.first_node, end);
    for (; end < part.end_node && missing > 0; ++end) {
      missing -= static_cast<double>(goal_.limits[end]);
    }
    return end;
  }

  /// Spreads the room evenly over the bisections to come (Schlag and others, "k-way Hypergraph
  /// Partitioning via n-Level Recursive Bisection").
  [[nodiscard]] SideLimits side_limits(const Part& part, NodeId middle, NodeId end) const {
    const auto depth = [](NodeId nodes) {
      return static_cast<double>(std::bit_width(static_cast<std::uint32_t>(nodes - 1)));
    };
    const Weight total = part.graph->total_weight();
    const double ratio = capacity(part.first_node, end) / std::max<Weight>(total, 1);
    const auto limit = [&](NodeId first, NodeId last) {
      if (last - first == 1 && ratio >= 1) {
        return std::min(goal_.limits[first], total - 1);
      }
      const double kept = ratio < 1 ? 1 : depth(last - first) / depth(end - part.first_node);
      const double most = capacity(first, last) / std::pow(std::max(ratio, 1e-9), kept);
      return std::min(static_cast<Weight>(std::min<double>(std::ceil(most), total)), total - 1);
    };
    return {limit(part.first_node, middle), limit(middle, end)};
  }

  static Part extract(const Part& part, const Assignment& sides, NodeId side, NodeId first,
                      NodeId end) {
    const Labels kept = Labels::select(part.graph->vertex_count(),
                                       [&](Vertex vertex) { return sides[vertex] == side; });
    return {std::make_shared<const Hypergraph>(contract(*part.graph, kept)),
            kept.condense(part.originals), first, end, part.random.branch(-1 - side)};
  }

  const Goal& goal_;
  const BisectionPlan& plan_;
  Assignment& node_of_;
};

}  // namespace

Assignment bisect_recursively(const Hypergraph& graph, const Goal& goal, const BisectionPlan& plan,
                              const Random& random) {
  Assignment node_of(graph.vertex_count());
  std::vector<Vertex> originals(graph.vertex_count());
  std::iota(originals.begin(), originals.end(), 0);
  const std::vector<Part> whole{{std::make_shared<const Hypergraph>(graph), std::move(originals), 0,
                                 goal.node_count(), random}};
  const Bisector bisector(goal, plan, node_of);
  WholeLoop loop;
  tbb::parallel_for_each(
      whole, [&](const Part& part, tbb::feeder<Part>& feeder) { bisector.split(part, feeder); },
      loop);
  return node_of;
}

}  // namespace kinplace::detail
