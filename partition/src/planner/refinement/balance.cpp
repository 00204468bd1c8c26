#include "planner/refinement/balance.hpp"

#include <algorithm>
#include <optional>

#include "planner/constraints/repair.hpp"
#include "planner/core/move_queue.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

struct Move {
  NodeId to;
  Weight gain;
};

/// The best move to a linked node with room.
std::optional<Move> best_move_with_room(Gains& gains, Vertex vertex) {
  const Placement& placement = gains.placement();
  const Weight weight = placement.graph().weight(vertex);
  const Gains::Row row = gains.row(vertex);
  std::optional<Move> best;
  for (const auto [link_weight, to] : row.links) {
    const Weight gain = row.base + link_weight;
    if (placement.room(to) >= weight &&
        (!best ||
         std::pair(gain, placement.room(to)) > std::pair(best->gain, placement.room(best->to))) &&
        placement.permits(vertex, to)) {
      best = {to, gain};
    }
  }
  return best;
}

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
  MoveQueue<std::pair<double, Weight>> queue(graph.vertex_count());
  const auto enqueue = [&](Vertex vertex) {
    queue.set(vertex, {static_cast<double>(gains.row(vertex).base) -
                           placement.migration_cost(vertex, unlabelled),
                       graph.weight(vertex)});
  };
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    enqueue(vertex);
  }
  // What one node cannot take may suit the next, but only so many second chances keep this linear.
  std::int64_t chances = std::int64_t{4} * graph.vertex_count() + 1000;
  std::vector<Vertex> refused;
  for (const NodeId node : heaviest_first(placement.goal().limits)) {
    while (placement.missing_nodes() > 0 && placement.size(node) == 0 && !queue.empty()) {
      const Vertex vertex = queue.pop();
      if (placement.size(placement.node_of(vertex)) < 2 ||
          graph.weight(vertex) > placement.room(node)) {
        continue;
      }
      if (placement.permits(vertex, node)) {
        std::ranges::for_each(gains.move_and_list(vertex, node), enqueue);
      } else if (--chances > 0) {
        refused.push_back(vertex);
      }
    }
    std::ranges::for_each(std::exchange(refused, {}), enqueue);
  }
}

void meet_limits(Gains& gains) {
  const Placement& placement = gains.placement();
  shed(gains, Excess::load);
  if (const Weight overload = placement.overload(); overload > 0) {
    const Assignment before = placement.assignment();
    prepack_heavy_vertices(gains);
    shed(gains, Excess::load);
    if (placement.overload() >= overload) {
      gains.adopt(before);
    }
  }
}

bool even_out_vertex(Gains& gains, Vertex vertex) {
  const Placement& placement = gains.placement();
  const NodeId from = placement.node_of(vertex);
  const Weight weight = placement.graph().weight(vertex);
  const auto move = placement.may_leave(vertex) ? best_move_with_room(gains, vertex) : std::nullopt;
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

void repair(Gains& gains, Random& random) {
  gains.placement().tracker() == nullptr ? meet_limits(gains) : repair_under_rules(gains, random);
  if (gains.placement().missing_nodes() > 0) {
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
