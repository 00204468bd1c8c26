#include "planner/moves/filling.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "planner/core/move_queue.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

class Filler {
 public:
  explicit Filler(Gains& gains)
      : gains_(gains), placement_(gains.placement()), loads_(placement_.loads()) {
    for (NodeId node = 0; node < placement_.goal().node_count(); ++node) {
      if (loads_.shortfall(node) > 0) {
        light_.insert(node);
      }
    }
  }

  /// Returns whether any vertex has moved.
  bool run() {
    for (Vertex vertex = 0; vertex < placement_.graph().vertex_count() && !light_.empty();
         ++vertex) {
      enqueue(vertex);
    }
    bool has_moved = false;
    while (!queue_.empty() && !light_.empty()) {
      const Vertex vertex = queue_.top();
      const auto best = best_target(vertex);
      if (best && best->first < queue_.top_key()) {
        queue_.set(vertex, best->first);
        continue;
      }
      queue_.pop();
      if (best) {
        std::ranges::for_each(gains_.move(vertex, best->second), [&](Vertex pin) { enqueue(pin); });
        has_moved = true;
        if (loads_.shortfall(best->second) == 0) {
          light_.erase(best->second);
        }
      }
    }
    return has_moved;
  }

 private:
  /// Returns the priority and the node of the best move to a linked node, or to one of the first
  /// few that are too light.
  std::optional<std::pair<double, NodeId>> best_target(Vertex vertex) {
    if (!placement_.may_leave(vertex)) {
      return std::nullopt;
    }
    std::optional<std::pair<double, NodeId>> best;
    const auto consider = [&](NodeId to, Weight gain) {
      const auto supply = static_cast<double>(loads_.supply(vertex, to));
      if (supply > 0 && to != placement_.node_of(vertex) && loads_.fits(vertex, to) &&
          placement_.permits(vertex, to)) {
        const double value = static_cast<double>(gain) - placement_.migration_cost(vertex, to);
        best = std::max(best, std::optional(std::pair(value < 0 ? value / supply : value, to)));
      }
    };
    const Gains::Row row = gains_.row(vertex);
    for (const Gains::Link& link : row.links) {
      consider(link.node, row.base + link.weight);
    }
    auto node = light_.begin();
    for (int tries = 0; node != light_.end() && tries < (best ? 1 : 16); ++tries) {
      consider(*node++, row.base);
    }
    return best;
  }

  void enqueue(Vertex vertex) {
    if (const auto best = best_target(vertex)) {
      queue_.set(vertex, best->first);
    }
  }

  Gains& gains_;
  const Placement& placement_;
  const Loads& loads_;
  std::set<NodeId> light_;
  MoveQueue<double> queue_;
};

}  // namespace

void fill_light_nodes(Gains& gains) {
  constexpr int most_passes = 8;
  for (int pass = 0; pass < most_passes && Filler(gains).run(); ++pass) {
  }
}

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
    while (placement.loads().missing_nodes() > 0 && placement.loads().size(node) == 0 &&
           !queue.empty()) {
      const Vertex vertex = queue.pop();
      if (placement.loads().size(placement.node_of(vertex)) < 2 ||
          !placement.loads().fits(vertex, node)) {
        continue;
      }
      if (placement.permits(vertex, node)) {
        std::ranges::for_each(gains.move(vertex, node), enqueue);
      } else if (--chances > 0) {
        refused.push_back(vertex);
      }
    }
    std::ranges::for_each(std::exchange(refused, {}), enqueue);
  }
}

}  // namespace kinplace::detail
