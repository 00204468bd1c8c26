#include "planner/refinement/balance.hpp"

#include <algorithm>
#include <optional>

#include "planner/core/move_queue.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

struct Move {
  NodeId to;
  Weight gain;
};

/// The best move to a linked node with room, or to `fallback` if that has room.
std::optional<Move> best_move_with_room(Gains& gains, Vertex vertex,
                                        std::optional<NodeId> fallback) {
  const Placement& placement = gains.placement();
  const Weight weight = placement.graph().weight(vertex);
  const Gains::Row row = gains.row(vertex);
  std::optional<Move> best;
  const auto consider = [&](NodeId to, Weight gain) {
    if (placement.room(to) >= weight &&
        (!best ||
         std::pair(gain, placement.room(to)) > std::pair(best->gain, placement.room(best->to)))) {
      best = {to, gain};
    }
  };
  for (const Gains::Link& link : row.links) {
    consider(link.node, row.base + link.weight);
  }
  if (fallback) {
    consider(*fallback, row.base);
  }
  return best;
}

class Shedder {
 public:
  explicit Shedder(Gains& gains)
      : gains_(gains),
        placement_(gains.placement()),
        rooms_(placement_.rooms()),
        queue_(placement_.graph().vertex_count()) {}

  std::vector<Vertex> run() {
    for (Vertex vertex = 0; vertex < placement_.graph().vertex_count(); ++vertex) {
      enqueue(vertex);
    }
    std::vector<Vertex> moved;
    while (!queue_.empty() && placement_.overload() > 0) {
      const Vertex vertex = queue_.top();
      const auto move = best_move(vertex);
      if (move && priority(vertex, *move) < queue_.top_key()) {
        queue_.set(vertex, priority(vertex, *move));
        continue;
      }
      queue_.pop();
      if (move) {
        apply(vertex, move->to);
        moved.push_back(vertex);
      }
    }
    return moved;
  }

 private:
  [[nodiscard]] Weight relief(Vertex vertex) const {
    return std::min(placement_.graph().weight(vertex),
                    -placement_.room(placement_.node_of(vertex)));
  }

  std::optional<Move> best_move(Vertex vertex) {
    return relief(vertex) > 0 ? best_move_with_room(gains_, vertex, rooms_.roomiest())
                              : std::nullopt;
  }

  [[nodiscard]] double priority(Vertex vertex, const Move& move) const {
    const auto gain = static_cast<double>(move.gain);
    return gain < 0 ? gain / static_cast<double>(relief(vertex)) : gain;
  }

  void enqueue(Vertex vertex) {
    if (const auto move = best_move(vertex)) {
      queue_.set(vertex, priority(vertex, *move));
    }
  }

  void apply(Vertex vertex, NodeId to) {
    rooms_.add(placement_.node_of(vertex), -placement_.graph().weight(vertex));
    rooms_.add(to, placement_.graph().weight(vertex));
    for (const Vertex follower : gains_.move_and_list(vertex, to)) {
      enqueue(follower);
    }
  }

  Gains& gains_;
  const Placement& placement_;
  Rooms rooms_;
  MoveQueue<double> queue_;
};

/// Heaviest first, each to its old node if it still fits there, and otherwise to the roomiest.
Assignment pack_near(std::span<const Weight> weights, const Goal& goal, Assignment node_of) {
  Rooms rooms(goal.limits);
  for (const auto item : heaviest_first(weights)) {
    if (rooms.room(node_of[item]) < weights[item]) {
      node_of[item] = rooms.roomiest();
    }
    rooms.add(node_of[item], weights[item]);
  }
  return node_of;
}

/// Packs the vertices that are too heavy to be sure of finding room, ignoring the others. If those
/// fit, shedding always succeeds (after Heuer, Maas and Schlag's prepacking).
void prepack_heavy_vertices(Gains& gains) {
  const Placement& placement = gains.placement();
  const Hypergraph& graph = placement.graph();
  const Goal goal{.limits = placement.goal().limits};
  const Weight slack = goal.slack(graph.total_weight());
  const Labels heavy = Labels::select(graph.vertex_count(),
                                      [&](Vertex vertex) { return graph.weight(vertex) > slack; });
  const std::vector<Weight> weights = heavy.sum(graph.weights());
  Assignment packed = pack_near(weights, goal, heavy.condense(placement.assignment()));
  if (evaluate(weights, goal, packed).overload > 0) {
    Candidate best = level(weights, goal, std::move(packed));
    if (best.quality.overload > 0) {
      best.keep_better(pack(weights, goal));
    }
    packed = std::move(best.node_of);
  }
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    if (heavy.of[vertex] != unlabelled && packed[heavy.of[vertex]] != placement.node_of(vertex)) {
      gains.move(vertex, packed[heavy.of[vertex]]);
    }
  }
}

/// Gives each missing node the vertex that is cheapest to take from a node with several.
void occupy_missing_nodes(Gains& gains) {
  const Placement& placement = gains.placement();
  const Hypergraph& graph = placement.graph();
  MoveQueue<std::pair<Weight, Weight>> queue(graph.vertex_count());
  const auto enqueue = [&](Vertex vertex) {
    queue.set(vertex, {gains.row(vertex).base, graph.weight(vertex)});
  };
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    enqueue(vertex);
  }
  for (NodeId node = 0; node < placement.goal().node_count(); ++node) {
    while (placement.missing_nodes() > 0 && placement.size(node) == 0 && !queue.empty()) {
      const Vertex vertex = queue.pop();
      if (placement.size(placement.node_of(vertex)) > 1 &&
          graph.weight(vertex) <= placement.room(node)) {
        std::ranges::for_each(gains.move_and_list(vertex, node), enqueue);
      }
    }
  }
}

bool even_out_vertex(Gains& gains, Vertex vertex) {
  const Placement& placement = gains.placement();
  const NodeId from = placement.node_of(vertex);
  const Weight weight = placement.graph().weight(vertex);
  const auto move =
      placement.may_leave(vertex) ? best_move_with_room(gains, vertex, std::nullopt) : std::nullopt;
  if (!move || move->gain < 0) {
    return false;
  }
  if (move->gain == 0 &&
      (weight == 0 || placement.room(move->to) - weight <= placement.room(from))) {
    return false;
  }
  const Weight cost = placement.cost();
  gains.move(vertex, move->to);
  if (placement.cost() > cost) {
    gains.move(vertex, from);
  }
  return placement.node_of(vertex) != from;
}

}  // namespace

std::vector<Vertex> shed_overload(Gains& gains) {
  return gains.placement().overload() > 0 ? Shedder(gains).run() : std::vector<Vertex>{};
}

void repair(Gains& gains) {
  const Placement& placement = gains.placement();
  shed_overload(gains);
  if (const Weight overload = placement.overload(); overload > 0) {
    const Assignment before = placement.assignment();
    prepack_heavy_vertices(gains);
    shed_overload(gains);
    if (placement.overload() >= overload) {
      gains.adopt(before);
    }
  }
  if (placement.missing_nodes() > 0) {
    occupy_missing_nodes(gains);
  }
}

void even_out(Gains& gains) {
  constexpr int most_sweeps = 4;
  const std::vector<Vertex> boundary = gains.placement().boundary();
  const std::int64_t last_work = gains.work() + 64 * gains.placement().graph().pin_count();
  bool moved = true;
  for (int sweep = 0; sweep < most_sweeps && moved; ++sweep) {
    moved = false;
    for (auto vertex = boundary.begin(); vertex != boundary.end() && gains.work() < last_work;
         ++vertex) {
      moved = even_out_vertex(gains, *vertex) || moved;
    }
  }
}

}  // namespace kinplace::detail
