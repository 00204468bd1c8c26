#include "planner/trees/tree_cutting.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <queue>
#include <utility>

#include "planner/core/best_of.hpp"
#include "planner/packing/packing.hpp"
#include "planner/trees/pieces.hpp"

namespace kinplace::detail {
namespace {

/// The parameters of one bottom-up sweep. Each piece costs a cut, so a sweep aims at pieces that
/// fill a node alone, and pairs up the others to fill one together.
struct Sweep {
  Weight limit;   ///< No piece is heavier.
  Weight target;  ///< The weight that pieces aim for.
  /// If a piece falls short of the target by more than this, the sweep tries to carve a partner for
  /// it where the next piece would fall short too.
  Weight tolerance;
};

/// Cuts pieces from each subtree that exceeds the limit, from the leaves up.
class BottomUpCutter {
 public:
  BottomUpCutter(const Forest& forest, Pieces& pieces, const Sweep& sweep)
      : forest_(forest), pieces_(pieces), sweep_(sweep) {}

  void run() {
    for (Position position = forest_.size() - 1; position >= 0; --position) {
      while (pieces_.subtree(position) > sweep_.limit && shed(position)) {
      }
      if (forest_.parent[position] == Forest::no_position) {
        pieces_.cut({position});
      } else {
        pieces_.gather(position);
      }
    }
  }

 private:
  /// Cuts pieces from the broods that give most weight for their price. Returns true if it
  /// stopped early, after a deep cut that changed their weights.
  bool shed(Position position) {
    const auto broods = forest_.broods_of(position);
    std::vector<std::optional<SubtreePool>> shelves(broods.size());
    std::vector<Weight> left(broods.size());
    std::priority_queue<std::pair<double, std::size_t>> yields;
    const auto enqueue = [&](std::size_t i) {
      if (left[i] > 0) {
        yields.emplace(static_cast<double>(std::min(left[i], sweep_.limit)) / broods[i].price, i);
      }
    };
    for (std::size_t i = 0; i < broods.size(); ++i) {
      left[i] = pieces_.attached_weight(broods[i]);
      enqueue(i);
    }
    while (pieces_.subtree(position) > sweep_.limit && !yields.empty()) {
      const std::size_t i = yields.top().second;
      yields.pop();
      SubtreePool& pool = shelves[i] ? *shelves[i] : shelves[i].emplace(pieces_.shelve(broods[i]));
      const auto subset = pool.fullest_subset(std::max(sweep_.target, pool.heaviest()));
      const Weight shortfall = sweep_.target - subset.weight;
      if (shortfall > sweep_.tolerance && fill_gap(position)) {
        return true;
      }
      gap_ = shortfall > sweep_.tolerance ? shortfall : gap_;
      pieces_.cut(pool.take(subset));
      left[i] -= subset.weight;
      enqueue(i);
    }
    return false;
  }

  bool fill_gap(Position position) {
    const Weight gap = std::exchange(gap_, 0);
    return gap > 0 && pieces_.carve_below(position, gap - sweep_.tolerance, gap).has_value();
  }

  const Forest& forest_;
  Pieces& pieces_;
  Sweep sweep_;
  Weight gap_ = 0;  ///< The room beside the last piece that fell short.
};

using PieceQueue = std::priority_queue<std::pair<Weight, PieceIndex>>;

/// Halves the heaviest pieces until there are `wanted`, since every occupied node needs a piece.
void halve_until_enough(Pieces& pieces, PieceQueue& queue, NodeId wanted) {
  PieceQueue indivisible;
  while (pieces.count() < wanted && !queue.empty()) {
    const auto [weight, piece] = queue.top();
    queue.pop();
    if (const auto half = pieces.split(piece, weight / 2)) {
      queue.emplace(pieces.weight(piece), piece);
      queue.emplace(pieces.weight(*half), *half);
    } else {
      indivisible.emplace(weight, piece);
    }
  }
  for (; !indivisible.empty(); indivisible.pop()) {
    queue.push(indivisible.top());
  }
}

/// Packs by best fit, heaviest first. A piece that fits nowhere is split to fill the roomiest node.
Assignment pack_with_splitting(Pieces& pieces, const Goal& goal) {
  PieceQueue queue;
  for (PieceIndex piece = 0; piece < pieces.count(); ++piece) {
    queue.emplace(pieces.weight(piece), piece);
  }
  halve_until_enough(pieces, queue, goal.occupied);
  Rooms rooms(goal.limits);
  Assignment node_of;
  while (!queue.empty()) {
    PieceIndex piece = queue.top().second;
    queue.pop();
    const auto fit = rooms.tightest_fit(pieces.weight(piece));
    const NodeId node = fit.value_or(rooms.roomiest());
    if (const auto part = fit ? std::nullopt : pieces.split(piece, rooms.room(node))) {
      queue.emplace(pieces.weight(piece), piece);
      piece = *part;
    }
    node_of.resize(pieces.count());
    node_of[piece] = node;
    rooms.add(node, pieces.weight(piece));
  }
  return node_of;
}

/// Cuts and packs the forest once. The result is indexed by position, and has the forest's cost.
Candidate run_sweep(const Forest& forest, const Goal& goal, const Sweep& sweep) {
  Pieces pieces(forest);
  BottomUpCutter(forest, pieces, sweep).run();
  Assignment node_of_piece = pack_with_splitting(pieces, goal);
  std::vector<Weight> weights(pieces.count());
  for (PieceIndex piece = 0; piece < pieces.count(); ++piece) {
    weights[piece] = pieces.weight(piece);
  }
  Candidate result = level(weights, goal, std::move(node_of_piece));
  result.node_of = pieces.spread(result.node_of);
  result.quality.cost = forest.cost(result.node_of, goal.node_count());
  return result;
}

}  // namespace

Candidate cut_forest(const Hypergraph& graph, const Forest& forest, const Goal& goal) {
  const Weight limit = goal.largest_limit();
  const NodeId nodes = goal.nodes_needed(graph.total_weight());
  const Weight even = std::min((graph.total_weight() + nodes - 1) / nodes, limit);
  const std::array sweeps{Sweep{limit, even, limit}, Sweep{limit, limit, limit},
                          Sweep{limit, limit, limit / 16}, Sweep{limit, limit, limit / 6}};
  const Candidate best = best_of(sweeps.size(), Random(0), [&](int sweep, Random&) {
    return run_sweep(forest, goal, sweeps[sweep]);
  });
  Assignment node_of(forest.size());
  for_each_index(forest.size(), [&](Position position) {
    node_of[forest.vertex[position]] = best.node_of[position];
  });
  return forest.complete ? Candidate{std::move(node_of), best.quality}
                         : evaluate(graph, goal, std::move(node_of));
}

}  // namespace kinplace::detail
