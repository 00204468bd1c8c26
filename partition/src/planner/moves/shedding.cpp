#include "planner/moves/shedding.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "planner/core/move_queue.hpp"
#include "planner/packing/ruled_packing.hpp"

namespace kinplace::detail {
namespace {

/// Returns the part of `amount` that is beyond the limit on a node with that room.
double beyond(Weight amount, Weight room) {
  return static_cast<double>(std::clamp<Weight>(-room, 0, amount));
}

class Shedder {
 public:
  Shedder(Gains& gains, Excess excess, const Deferral& deferral)
      : gains_(gains),
        placement_(gains.placement()),
        graph_(placement_.graph()),
        tracker_(placement_.tracker()),
        excess_(excess),
        deferral_(deferral),
        queue_(graph_.vertex_count()) {
    if (graph_.columns().empty()) {
      add_ranking(placement_.loads().rooms(), graph_.weights());
    }
    for (std::size_t column = 0; column < graph_.columns().size(); ++column) {
      add_ranking(placement_.loads().columns()[column].rooms(), graph_.columns()[column]);
    }
    if (excess == Excess::memory || excess == Excess::either) {
      const std::vector<Weight>& needs = graph_.rules()->memory_of;
      add_ranking(tracker_->memory().rooms(), needs);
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
  /// The nodes in order of their room for one thing that vertices use.
  struct Ranking {
    Rooms rooms;
    std::span<const Weight> uses;
    std::optional<DomainRooms> by_domain{};
  };

  struct Exit {
    NodeId to;
    double priority;
  };

  /// Returns how much excess the vertex takes away from its node, in units of weight.
  [[nodiscard]] double relief(Vertex vertex) const {
    const NodeId from = placement_.node_of(vertex);
    if (excess_ == Excess::misplaced) {
      return tracker_->is_misplaced(vertex, from) ? 1 : 0;
    }
    const double load = excess_ == Excess::memory
                            ? 0
                            : static_cast<double>(placement_.loads().relief(vertex, from));
    return excess_ == Excess::load
               ? load
               : load + weight_per_byte_ * beyond(memory(vertex), tracker_->memory().room(from));
  }

  /// Returns how much excess the vertex adds to `to`, or nothing if it may not go there.
  [[nodiscard]] std::optional<double> burden(Vertex vertex, NodeId to) const {
    const NodeId from = placement_.node_of(vertex);
    const auto overload = static_cast<double>(placement_.loads().burden(vertex, to));
    if (to == from || (excess_ == Excess::load && overload > 0 && graph_.columns().empty()) ||
        (tracker_ != nullptr && !tracker_->permits_but_for_memory(vertex, from, to))) {
      return std::nullopt;
    }
    const bool has_memory = tracker_ == nullptr || tracker_->has_memory_for(vertex, to);
    if (excess_ != Excess::either) {
      return has_memory || excess_ == Excess::misplaced
                 ? std::optional(excess_ == Excess::load ? overload : 0)
                 : std::nullopt;
    }
    const Weight need = memory(vertex);
    return overload + weight_per_byte_ * beyond(need, tracker_->memory().room(to) - need);
  }

  [[nodiscard]] Weight memory(Vertex vertex) const { return graph_.rules()->memory(vertex); }

  /// Tells whether a finer level would do better than this move: it may cut fewer nets, move only a
  /// part of the vertex, or remove more excess for the same cut.
  [[nodiscard]] bool should_wait(Vertex vertex, NodeId to, Weight gain, double help) const {
    if (deferral_.grain == 0) {
      return false;
    }
    const double cuts = -static_cast<double>(gain) / deferral_.cut;
    if (excess_ == Excess::misplaced) {
      return cuts > 0;
    }
    const auto weight = static_cast<double>(graph_.weight(vertex));
    const double waste =
        weight > help ? placement_.migration_cost(vertex, to) * (1 - help / weight) : 0;
    if (cuts > deferral_.most_cuts || (waste > deferral_.cut / 8 && weight > 1.25 * help)) {
      return true;
    }
    const Weight wanted = std::min(
        {deferral_.grain, -placement_.room(placement_.node_of(vertex)), placement_.room(to)});
    return cuts > 0 && excess_ == Excess::load && 3 * help < static_cast<double>(wanted);
  }

  void add_ranking(std::span<const Weight> rooms, std::span<const Weight> uses) {
    rankings_.push_back({Rooms(rooms), uses});
    if (tracker_ != nullptr) {
      rankings_.back().by_domain.emplace(graph_.rules()->domains, rooms);
    }
  }

  /// Returns the roomiest node that may take the vertex, among the first few of its domain.
  [[nodiscard]] std::optional<NodeId> roomiest_for(Vertex vertex, Ranking& ranking) const {
    constexpr std::int64_t few = 32;
    const bool needs_room = excess_ == Excess::load && graph_.columns().empty();
    if (!needs_room && excess_ == Excess::load &&
        (tracker_ == nullptr || graph_.rules()->domain(vertex) == anywhere)) {
      return least_burdened(vertex, ranking.rooms, few);
    }
    if (tracker_ == nullptr ||
        (needs_room && !placement_.loads().fits(vertex, ranking.rooms.roomiest()))) {
      return ranking.rooms.roomiest();
    }
    const auto is_open = [&](NodeId to) { return burden(vertex, to).has_value(); };
    const Domain domain = graph_.rules()->domain(vertex);
    const auto nodes = graph_.rules()->domains.nodes(domain);
    if (nodes.empty() || std::ssize(nodes) > few) {
      return nodes.empty() ? ranking.rooms.roomiest_that(is_open, few)
                           : ranking.by_domain->roomiest_that(domain, is_open, few);
    }
    std::optional<NodeId> best;
    for (const NodeId to : nodes) {
      if ((!best || ranking.rooms.room(to) > ranking.rooms.room(*best)) && is_open(to)) {
        best = to;
      }
    }
    return best;
  }

  /// Returns the node to which the vertex adds least overload, among the first few.
  [[nodiscard]] std::optional<NodeId> least_burdened(Vertex vertex, const Rooms& rooms,
                                                     std::int64_t few) const {
    std::optional<NodeId> best;
    double least = 0;
    const auto has_room = [&](NodeId to) {
      if (const auto added = burden(vertex, to); added && (!best || *added < least)) {
        best = to;
        least = *added;
      }
      return best && least == 0;
    };
    std::ignore = rooms.roomiest_that(has_room, few);
    return best;
  }

  /// Returns any node that may take the vertex. The search for a vertex of an apart group goes on
  /// where the last one for that group ended, so that filling a large group's hosts takes linear
  /// time.
  std::optional<NodeId> next_open_node(Vertex vertex) {
    const Rules& rules = *graph_.rules();
    const auto domain = rules.domains.nodes(rules.domain(vertex));
    const std::size_t count = domain.empty() ? placement_.goal().node_count() : domain.size();
    std::size_t& cursor =
        cursors_[rules.apart[vertex].empty() ? unlabelled : rules.apart[vertex].front()];
    for (std::size_t tries = 0; tries < count && --scans_left_ > 0; ++tries, ++cursor) {
      const NodeId node =
          domain.empty() ? static_cast<NodeId>(cursor % count) : domain[cursor % count];
      if (burden(vertex, node)) {
        return node;
      }
    }
    return std::nullopt;
  }

  /// Returns the vertex's best move to a linked node, its previous node or a roomy node.
  std::optional<Exit> best_move(Vertex vertex) {
    const double own_relief = relief(vertex);
    if (own_relief <= 0) {
      return std::nullopt;
    }
    const Gains::Row row = gains_.row(vertex);
    std::optional<Exit> best;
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
    for (Ranking& ranking : rankings_) {
      consider(roomiest_for(vertex, ranking), row.base);
    }
    if (!best && excess_ == Excess::misplaced && deferral_.grain == 0) {
      consider(next_open_node(vertex), row.base);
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
    for (auto& [rooms, uses, by_domain] : rankings_) {
      rooms.add(from, -uses[vertex]);
      rooms.add(to, uses[vertex]);
    }
    for (const Vertex follower : gains_.move(vertex, to)) {
      enqueue(follower);
    }
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  const RuleTracker* tracker_;
  Excess excess_;
  Deferral deferral_;
  std::vector<Ranking> rankings_;
  /// How many more nodes `next_open_node` may look at. It keeps the time linear where none is open.
  std::int64_t scans_left_ = 1'000'000 + 16 * std::int64_t{graph_.vertex_count()};
  std::unordered_map<std::int32_t, std::size_t> cursors_;  ///< Where each group's last scan ended.
  double weight_per_byte_ = 0;
  MoveQueue<double> queue_;
};

}  // namespace

std::vector<Vertex> shed(Gains& gains, Excess excess, const Deferral& deferral) {
  // A trade of one overload for another needs a further pass, to shed that one.
  const bool trades = excess == Excess::either ||
                      (excess == Excess::load && !gains.placement().graph().columns().empty());
  std::vector<Vertex> moved;
  for (int pass = 0; pass < (trades ? 12 : 1) && Shedder::has_excess(gains.placement(), excess);
       ++pass) {
    const std::vector<Vertex> more = Shedder(gains, excess, deferral).run();
    if (more.empty()) {
      break;
    }
    moved.insert(moved.end(), more.begin(), more.end());
  }
  return moved;
}

}  // namespace kinplace::detail
