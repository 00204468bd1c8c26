#include "planner/refinement/evening.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "planner/core/connectivity.hpp"
#include "planner/moves/gains.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

struct Target {
  NodeId to;
  Weight gain;
};

/// Returns the vertex's best move to a linked node with room.
std::optional<Target> best_move_with_room(Gains& gains, Vertex vertex) {
  const Placement& placement = gains.placement();
  const Gains::Row row = gains.row(vertex);
  std::optional<Target> best;
  for (const auto [link_weight, to] : row.links) {
    const Weight gain = row.base + link_weight;
    if (placement.loads().fits(vertex, to) &&
        (!best ||
         std::pair(gain, placement.room(to)) > std::pair(best->gain, placement.room(best->to))) &&
        placement.permits(vertex, to)) {
      best = {to, gain};
    }
  }
  return best;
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

void even_out_vertices(Gains& gains) {
  constexpr int most_sweeps = 4;
  const std::vector<Vertex> boundary = gains.placement().boundary().to_list();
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

}  // namespace

Assignment even_out(const Hypergraph& graph, const Goal& goal, Assignment node_of) {
  if (graph.rules() == nullptr && graph.columns().empty()) {
    const Labels pieces = connected_pieces(graph, node_of, goal.node_count());
    const std::vector<Weight> weights = pieces.sum(graph.weights());
    Candidate packed = level(weights, goal, pieces.condense(node_of));
    packed.keep_better(level(weights, goal, pack_greedily(weights, goal.limits)));
    node_of = pieces.expand(packed.node_of);
  }
  Gains gains(graph, goal, std::move(node_of));
  even_out_vertices(gains);
  return gains.placement().assignment();
}

}  // namespace kinplace::detail
