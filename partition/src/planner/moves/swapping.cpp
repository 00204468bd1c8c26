#include "planner/moves/swapping.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "planner/core/random.hpp"
#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

class Swapper {
 public:
  explicit Swapper(Gains& gains)
      : gains_(gains),
        placement_(gains.placement()),
        graph_(placement_.graph()),
        on_(placement_.goal().node_count()),
        rooms_(placement_.loads().rooms()),
        work_left_(least_work + 4 * (graph_.pin_count() + graph_.vertex_count())) {
    const std::vector<Vertex> order = heaviest_first(graph_.weights());
    for (const Vertex vertex : std::views::reverse(order)) {
      if (graph_.rules() == nullptr || !graph_.rules()->is_pinned(vertex)) {
        on_[placement_.node_of(vertex)].push_back(vertex);
        note_rival(vertex);
      }
    }
  }

  void run() {
    const std::vector<NodeId> order = heaviest_first(placement_.loads().rooms());
    for (const NodeId node : std::views::reverse(order)) {
      while (placement_.loads().overload(node) > 0 && work_left_ > 0 && make(best_swap(node))) {
      }
    }
  }

 private:
  /// The search may take this much work, and `usual_work` more for each swap that it finds.
  static constexpr std::int64_t least_work = 1'000'000;
  static constexpr std::int64_t usual_work = 1'000;

  struct Swap {
    Vertex given;
    Vertex taken;
    double priority;
  };

  [[nodiscard]] auto weight_of() const {
    return [this](Vertex vertex) { return graph_.weight(vertex); };
  }

  double value(Vertex vertex, NodeId to) {
    const Gains::Row row = gains_.row(vertex);
    const auto link = std::ranges::find(row.links, to, &Gains::Link::node);
    work_left_ -= 1 + std::ssize(row.links);
    return static_cast<double>(row.base + (link == row.links.end() ? 0 : link->weight)) -
           placement_.migration_cost(vertex, to);
  }

  /// Returns the key of the vertex's first apart group on a node, if it is in a group.
  [[nodiscard]] std::optional<std::int64_t> rival_key(Vertex vertex, NodeId node) const {
    const Rules* rules = graph_.rules();
    return rules == nullptr || rules->apart[vertex].empty()
               ? std::nullopt
               : std::optional(std::int64_t{rules->apart[vertex].front()} << 32 | node);
  }

  void note_rival(Vertex vertex) {
    if (const auto key = rival_key(vertex, placement_.node_of(vertex))) {
      rivals_[*key] = vertex;
    }
  }

  /// Tries the roomiest nodes, and then others in turn until it has seen enough and found a swap.
  std::optional<Swap> best_swap(NodeId full) {
    constexpr NodeId few = 8;
    constexpr std::size_t most_given = 16;
    const std::int64_t first_work = work_left_;
    std::optional<Swap> best;
    const auto try_node = [&](NodeId other) {
      --work_left_;
      const std::vector<Vertex>& givers = on_[full];
      const std::size_t stride = givers.size() / most_given + 1;
      for (std::size_t at = random_.below(stride); at < givers.size() && placement_.room(other) > 0;
           at += stride) {
        consider(givers[at], other, best);
      }
      return first_work - work_left_ > usual_work / 2 && best;
    };
    std::ignore = rooms_.roomiest_that(try_node, few);
    const auto nodes = static_cast<NodeId>(on_.size());
    for (NodeId tried = 0;
         tried < std::min(nodes, best ? 2 * few : 32 * few) && !try_node(next_node_++ % nodes);
         ++tried) {
    }
    next_node_ %= nodes;
    return best;
  }

  /// Tries the vertex's rival on the other node, which must leave if it is to come. Without one it
  /// tries the few vertices that use most of the room there.
  void consider(Vertex given, NodeId other, std::optional<Swap>& best) {
    constexpr int few = 3;
    --work_left_;
    if (graph_.rules() != nullptr && !graph_.rules()->allows(given, other)) {
      return;
    }
    const auto key = rival_key(given, other);
    if (const auto rival = key ? rivals_.find(*key) : rivals_.end();
        rival != rivals_.end() && placement_.node_of(rival->second) == other) {
      consider_pair(given, rival->second, best);
      return;
    }
    if (!graph_.columns().empty()) {
      // No order of the vertices suits several weights, so it draws some.
      for (int tried = 0; tried < few && !on_[other].empty(); ++tried) {
        consider_pair(given, on_[other][random_.below(std::ssize(on_[other]))], best);
      }
      return;
    }
    const Weight lightest = graph_.weight(given) - placement_.room(other);
    auto taken = std::ranges::lower_bound(on_[other], lightest, {}, weight_of());
    for (int tried = 0; tried < few && taken != on_[other].end(); ++tried) {
      consider_pair(given, *taken++, best);
    }
  }

  /// Returns by how much the swap lowers the overload. With one weight it may overload no node.
  [[nodiscard]] double help_of(Vertex given, Vertex taken) const {
    const NodeId full = placement_.node_of(given);
    const NodeId other = placement_.node_of(taken);
    if (graph_.columns().empty()) {
      const Weight shift = graph_.weight(given) - graph_.weight(taken);
      return static_cast<double>(
          shift > placement_.room(other) ? 0 : std::min(shift, -placement_.room(full)));
    }
    Wide help = 0;
    for (std::size_t column = 0; column < graph_.columns().size(); ++column) {
      const Weight shift = graph_.columns()[column][given] - graph_.columns()[column][taken];
      const Budget& budget = placement_.loads().columns()[column];
      help += shift > 0 ? budget.relief(full, shift) - budget.burden(other, shift)
                        : budget.relief(other, -shift) - budget.burden(full, -shift);
    }
    return static_cast<double>(help);
  }

  void consider_pair(Vertex given, Vertex taken, std::optional<Swap>& best) {
    const NodeId full = placement_.node_of(given);
    const NodeId other = placement_.node_of(taken);
    const double help = help_of(given, taken);
    if (help <= 0) {
      return;
    }
    const double gain = value(given, other) + value(taken, full);
    const double priority = gain < 0 ? gain / help : gain + help;
    if ((!best || priority > best->priority) && keeps_rules(given, taken)) {
      best = {given, taken, priority};
    }
  }

  void exchange(Vertex given, Vertex taken) {
    const NodeId full = placement_.node_of(given);
    gains_.move(given, placement_.node_of(taken));
    gains_.move(taken, full);
  }

  bool keeps_rules(Vertex given, Vertex taken) {
    const RuleTracker* tracker = placement_.tracker();
    if (tracker == nullptr) {
      return true;
    }
    const std::int64_t before = tracker->broken();
    const std::int64_t work = gains_.work();
    exchange(given, taken);
    const bool holds = tracker->broken() <= before;
    exchange(given, taken);
    work_left_ -= gains_.work() - work;
    return holds;
  }

  bool make(const std::optional<Swap>& swap) {
    if (!swap) {
      return false;
    }
    for (const Vertex vertex : {swap->given, swap->taken}) {
      std::erase(on_[placement_.node_of(vertex)], vertex);
    }
    exchange(swap->given, swap->taken);
    work_left_ += --swaps_left_ > 0 ? usual_work : 0;
    for (const Vertex vertex : {swap->given, swap->taken}) {
      std::vector<Vertex>& list = on_[placement_.node_of(vertex)];
      list.insert(std::ranges::upper_bound(list, graph_.weight(vertex), {}, weight_of()), vertex);
      rooms_.set(placement_.node_of(vertex), placement_.room(placement_.node_of(vertex)));
      note_rival(vertex);
    }
    return true;
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  std::vector<std::vector<Vertex>> on_;  ///< Each node's unpinned vertices, lightest first.
  Rooms rooms_;
  /// Maps an apart group and a node to the vertex of the group that was last put there.
  std::unordered_map<std::int64_t, Vertex> rivals_;
  NodeId next_node_ = 0;
  Random random_{0};
  std::int64_t work_left_;
  /// How many more swaps may add to the work budget.
  std::int64_t swaps_left_ = graph_.vertex_count();
};

}  // namespace

void swap_overload_away(Gains& gains) {
  if (gains.placement().overload() > 0) {
    Swapper(gains).run();
  }
}

}  // namespace kinplace::detail
