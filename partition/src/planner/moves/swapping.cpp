#include "planner/moves/swapping.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <vector>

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
        work_left_(least_work + 8 * graph_.pin_count()) {
    const std::vector<Vertex> order = heaviest_first(graph_.weights());
    for (const Vertex vertex : std::views::reverse(order)) {
      if (graph_.rules() == nullptr || !graph_.rules()->is_pinned(vertex)) {
        on_[placement_.node_of(vertex)].push_back(vertex);
      }
    }
  }

  void run() {
    const std::vector<NodeId> order = heaviest_first(placement_.rooms());
    for (const NodeId node : std::views::reverse(order)) {
      while (placement_.room(node) < 0 && work_left_ > 0 && make(best_swap(node))) {
      }
    }
  }

 private:
  static constexpr std::int64_t least_work = 2'000'000;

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

  std::optional<Swap> best_swap(NodeId full) {
    std::optional<Swap> best;
    for (NodeId other = 0; other < std::ssize(on_) && work_left_ > 0; ++other) {
      --work_left_;
      for (auto given = on_[full].begin(); given != on_[full].end() && placement_.room(other) > 0;
           ++given) {
        consider(*given, other, best);
      }
    }
    return best;
  }

  /// Tries the few vertices of the other node that use most of its room.
  void consider(Vertex given, NodeId other, std::optional<Swap>& best) {
    constexpr int few = 3;
    const NodeId full = placement_.node_of(given);
    const Weight weight = graph_.weight(given);
    auto taken =
        std::ranges::lower_bound(on_[other], weight - placement_.room(other), {}, weight_of());
    --work_left_;
    for (int tried = 0; tried < few && taken != on_[other].end() && graph_.weight(*taken) < weight;
         ++tried, ++taken) {
      const auto help =
          static_cast<double>(std::min(weight - graph_.weight(*taken), -placement_.room(full)));
      const double gain = value(given, other) + value(*taken, full);
      const double priority = gain < 0 ? gain / help : gain + help;
      if ((!best || priority > best->priority) && keeps_rules(given, *taken)) {
        best = {given, *taken, priority};
      }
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
    for (const Vertex vertex : {swap->given, swap->taken}) {
      std::vector<Vertex>& list = on_[placement_.node_of(vertex)];
      list.insert(std::ranges::upper_bound(list, graph_.weight(vertex), {}, weight_of()), vertex);
    }
    return true;
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  std::vector<std::vector<Vertex>> on_;  ///< By node, lightest first, without the pinned.
  std::int64_t work_left_;
};

}  // namespace

void swap_overload_away(Gains& gains) {
  if (gains.placement().overload() > 0) {
    Swapper(gains).run();
  }
}

}  // namespace kinplace::detail
