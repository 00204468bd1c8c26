#include "planner/moves/shedding.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "planner/core/move_queue.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

/// The part of `amount` that is beyond the limit on a node with that room.
double beyond(Weight amount, Weight room) {
  return static_cast<double>(std::clamp<Weight>(-room, 0, amount));
}

class Shedder {
 public:
  Shedder(Gains& gains, Excess excess, const StoppingRule& stopping)
      : gains_(gains),
        placement_(gains.placement()),
        graph_(placement_.graph()),
        tracker_(placement_.tracker()),
        excess_(excess),
        stopping_(stopping),
        rooms_(placement_.rooms()),
        queue_(graph_.vertex_count()) {
    if (excess == Excess::memory || excess == Excess::either) {
      const std::vector<Weight>& needs = graph_.rules()->memory_of;
      memory_rooms_.emplace(tracker_->memory().rooms());
      weight_per_byte_ = static_cast<double>(graph_.total_weight() + 1) /
                         static_cast<double>(std::reduce(needs.begin(), needs.end()) + 1);
    }
  }

  std::vector<Vertex> run() {
    for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
      enqueue(vertex);
    }
    std::vector<Vertex> moved;
    while (!queue_.empty() && has_excess(placement_, excess_)) {
      const Vertex vertex = queue_.top();
      const auto move = best_move(vertex);
      if (move && move->priority < queue_.top_key()) {
        queue_.set(vertex, move->priority);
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

  static bool has_excess(const Placement& placement, Excess excess) {
    const RuleTracker* tracker = placement.tracker();
    if (excess == Excess::load) {
      return placement.overload() > 0;
    }
    if (tracker == nullptr || excess == Excess::misplaced) {
      return tracker != nullptr && tracker->misplaced() > 0;
    }
    return tracker->memory().excess() > 0 ||
           (excess == Excess::either && placement.overload() > 0 &&
            !placement.graph().rules()->memory_of.empty());
  }

 private:
  struct Move {
    NodeId to;
    double priority;
  };

  /// How much of the excess the vertex takes away from its node, in units of weight.
  [[nodiscard]] double relief(Vertex vertex) const {
    const NodeId from = placement_.node_of(vertex);
    if (excess_ == Excess::misplaced) {
      return tracker_->is_misplaced(vertex, from) ? 1 : 0;
    }
    const double load =
        excess_ == Excess::memory ? 0 : beyond(graph_.weight(vertex), placement_.room(from));
    return excess_ == Excess::load
               ? load
               : load + weight_per_byte_ * beyond(memory(vertex), tracker_->memory().room(from));
  }

  /// How much it adds to that of another node. Nothing where it may not go there.
  [[nodiscard]] std::optional<double> burden(Vertex vertex, NodeId to) const {
    const NodeId from = placement_.node_of(vertex);
    const Weight weight = graph_.weight(vertex);
    const bool has_room = placement_.room(to) >= weight;
    if (to == from || (excess_ == Excess::load && !has_room) ||
        (tracker_ != nullptr && !tracker_->permits_but_for_memory(vertex, from, to))) {
      return std::nullopt;
    }
    const bool has_memory = tracker_ == nullptr || tracker_->has_memory_for(vertex, to);
    if (excess_ != Excess::either) {
      return has_memory || excess_ == Excess::misplaced ? std::optional(0.0) : std::nullopt;
    }
    const Weight need = memory(vertex);
    return beyond(weight, placement_.room(to) - weight) +
           weight_per_byte_ * beyond(need, tracker_->memory().room(to) - need);
  }

  [[nodiscard]] Weight memory(Vertex vertex) const { return graph_.rules()->memory(vertex); }

  /// Whether a finer level would do better: by cutting fewer nets, by a part of the vertex that
  /// moves less weight, or by cutting nets for more relief.
  [[nodiscard]] bool should_wait(Vertex vertex, NodeId to, Weight gain, double help) const {
    if (stopping_.grain == 0) {
      return false;
    }
    const double cuts = -static_cast<double>(gain) / stopping_.cut;
    if (excess_ == Excess::misplaced) {
      return cuts > 0;
    }
    const auto weight = static_cast<double>(graph_.weight(vertex));
    const double waste =
        weight > help ? placement_.migration_cost(vertex, to) * (1 - help / weight) : 0;
    if (cuts > stopping_.most_cuts || (waste > stopping_.cut / 8 && weight > 1.25 * help)) {
      return true;
    }
    const Weight wanted = std::min(
        {stopping_.grain, -placement_.room(placement_.node_of(vertex)), placement_.room(to)});
    return cuts > 0 && excess_ == Excess::load && 3 * help < static_cast<double>(wanted);
  }

  /// The roomiest node that may take the vertex, among the first few.
  [[nodiscard]] std::optional<NodeId> roomiest_for(Vertex vertex, const Rooms& rooms) const {
    constexpr std::int64_t few = 128;
    const auto is_open = [&](NodeId to) { return burden(vertex, to).has_value(); };
    if (tracker_ == nullptr) {
      return rooms.roomiest();
    }
    const auto domain = graph_.rules()->domains.nodes(graph_.rules()->domain(vertex));
    if (domain.empty() || std::ssize(domain) > few) {
      const bool is_hard = excess_ == Excess::misplaced;
      return rooms.roomiest_that(is_open, is_hard ? placement_.goal().node_count() : few);
    }
    std::optional<NodeId> best;
    for (const NodeId to : domain) {
      if ((!best || rooms.room(to) > rooms.room(*best)) && is_open(to)) {
        best = to;
      }
    }
    return best;
  }

  /// To a linked node, its previous node, or a roomy node.
  std::optional<Move> best_move(Vertex vertex) {
    const double own_relief = relief(vertex);
    if (own_relief <= 0) {
      return std::nullopt;
    }
    const Gains::Row row = gains_.row(vertex);
    std::optional<Move> best;
    const auto consider = [&](std::optional<NodeId> to, Weight gain) {
      const double help = to ? own_relief - burden(vertex, *to).value_or(own_relief) : 0;
      if (!to || help <= own_relief / 64 || should_wait(vertex, *to, gain, help)) {
        return;
      }
      const double value = static_cast<double>(gain) - placement_.migration_cost(vertex, *to);
      const double priority = value < 0 ? value / help : value;
      if (!best || std::pair(priority, placement_.room(*to)) >
                       std::pair(best->priority, placement_.room(best->to))) {
        best = {*to, priority};
      }
    };
    for (const Gains::Link& link : row.links) {
      consider(link.node, row.base + link.weight);
    }
    consider(roomiest_for(vertex, rooms_), row.base);
    if (memory_rooms_) {
      consider(roomiest_for(vertex, *memory_rooms_), row.base);
    }
    if (tracker_ != nullptr && graph_.rules()->previous_node(vertex) != unlabelled) {
      consider(graph_.rules()->previous_node(vertex), row.base);
    }
    return best;
  }

  void enqueue(Vertex vertex) {
    if (const auto move = best_move(vertex)) {
      queue_.set(vertex, move->priority);
    }
  }

  void apply(Vertex vertex, NodeId to) {
    const NodeId from = placement_.node_of(vertex);
    rooms_.add(from, -graph_.weight(vertex));
    rooms_.add(to, graph_.weight(vertex));
    if (memory_rooms_) {
      memory_rooms_->add(from, -memory(vertex));
      memory_rooms_->add(to, memory(vertex));
    }
    for (const Vertex follower : gains_.move_and_list(vertex, to)) {
      enqueue(follower);
    }
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  const RuleTracker* tracker_;
  Excess excess_;
  StoppingRule stopping_;
  Rooms rooms_;
  std::optional<Rooms> memory_rooms_;
  double weight_per_byte_ = 0;
  MoveQueue<double> queue_;
};

}  // namespace

std::vector<Vertex> shed(Gains& gains, Excess excess, const StoppingRule& stopping) {
  return Shedder::has_excess(gains.placement(), excess) ? Shedder(gains, excess, stopping).run()
                                                        : std::vector<Vertex>{};
}

}  // namespace kinplace::detail
