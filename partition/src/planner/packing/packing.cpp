#include "planner/packing/packing.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <ranges>
#include <tuple>

namespace kinplace::detail {
namespace {

Assignment pack_tightly(std::span<const Weight> weights, std::span<const Weight> limits) {
  Rooms rooms(limits);
  Assignment node_of(weights.size());
  for (const auto item : heaviest_first(weights)) {
    node_of[item] = rooms.tightest_fit(weights[item]).value_or(rooms.roomiest());
    rooms.add(node_of[item], weights[item]);
  }
  return node_of;
}

/// Moves and swaps items between the fullest node and others.
class Leveller {
 public:
  Leveller(std::span<const Weight> weights, const Goal& goal, Assignment& node_of)
      : weights_(weights),
        node_of_(node_of),
        rooms_(goal.limits),
        items_(goal.node_count()),
        work_left_(work_per_item * std::ssize(weights) + least_work) {
    const auto order = heaviest_first(weights);
    for (const auto item : std::views::reverse(order)) {
      items_[node_of[item]].push_back(item);
    }
    for (NodeId node = 0; node < goal.node_count(); ++node) {
      Weight load = 0;
      for (const auto item : items_[node]) {
        load += weights[item];
      }
      rooms_.add(node, load);
    }
  }

  void occupy_empty_nodes() {
    NodeId donor = 0;
    for (NodeId node = 0; node < std::ssize(items_); ++node) {
      while (donor < std::ssize(items_) && items_[donor].size() < 2) {
        ++donor;
      }
      if (donor < std::ssize(items_) && items_[node].empty() &&
          weights_[items_[donor].back()] <= rooms_.room(node)) {
        move(items_[donor].back(), node);
      }
    }
  }

  void raise_floor() {
    work_left_ = std::max(work_left_, least_work);
    for (bool raised = true; raised && work_left_ > 0;) {
      const NodeId roomiest = rooms_.roomiest();
      raised = false;
      for (NodeId other = 0; other < std::ssize(items_) && work_left_ > 0; ++other) {
        raised = exchange(other, roomiest) || raised;
      }
    }
  }

  void lower_peak() {
    bool lowered = true;
    while (lowered && work_left_ > 0) {
      const NodeId fullest = rooms_.fullest();
      lowered = exchange(fullest, rooms_.roomiest());
      for (NodeId other = 0; !lowered && other < std::ssize(items_) && work_left_ > 0; ++other) {
        lowered = exchange(fullest, other);
      }
    }
  }

 private:
  static constexpr std::int64_t work_per_item = 8;
  static constexpr std::int64_t least_work = 200'000;
  static constexpr std::int32_t nothing = -1;

  struct Exchange {
    std::int32_t given = nothing;
    std::int32_t taken = nothing;
    Weight benefit = 0;  ///< How much the lesser of the two rooms grows.
  };

  /// Returns the exchange that shifts closest to half of `gap`, by one sweep over both sorted
  /// lists.
  [[nodiscard]] Exchange best_exchange(NodeId full, NodeId other, Weight gap) const {
    Exchange best;
    const auto consider = [&](std::int32_t given, std::int32_t taken) {
      const Weight shifted = weights_[given] - (taken == nothing ? 0 : weights_[taken]);
      if (shifted > 0 && std::min(shifted, gap - shifted) > best.benefit) {
        best = {given, taken, std::min(shifted, gap - shifted)};
      }
    };
    const auto& offers = items_[other];
    std::size_t next = 0;
    for (const auto given : items_[full]) {
      while (next < offers.size() && weights_[given] - weights_[offers[next]] > gap / 2) {
        ++next;
      }
      if (items_[full].size() > 1) {
        consider(given, nothing);
      }
      for (std::size_t i = next - (next > 0 ? 1 : 0); i <= next && i < offers.size(); ++i) {
        consider(given, offers[i]);
      }
    }
    return best;
  }

  bool exchange(NodeId full, NodeId other) {
    const Weight gap = rooms_.room(other) - rooms_.room(full);
    work_left_ -= 1 + (gap < 2 ? 0 : std::ssize(items_[full]) + std::ssize(items_[other]));
    const Exchange best = gap < 2 ? Exchange{} : best_exchange(full, other, gap);
    if (best.given != nothing) {
      move(best.given, other);
    }
    if (best.taken != nothing) {
      move(best.taken, full);
    }
    return best.given != nothing;
  }

  void move(std::int32_t item, NodeId to) {
    auto& source = items_[node_of_[item]];
    source.erase(std::find(source.rbegin(), source.rend(), item).base() - 1);
    const auto weight_of = [&](std::int32_t other) { return weights_[other]; };
    items_[to].insert(std::ranges::upper_bound(items_[to], weights_[item], {}, weight_of), item);
    rooms_.add(node_of_[item], -weights_[item]);
    rooms_.add(to, weights_[item]);
    node_of_[item] = to;
  }

  std::span<const Weight> weights_;
  Assignment& node_of_;
  Rooms rooms_;
  std::vector<std::vector<std::int32_t>> items_;  ///< Each node's items, lightest first.
  std::int64_t work_left_;
};

}  // namespace

Rooms::Rooms(std::span<const Weight> rooms) : rooms_(rooms.begin(), rooms.end()) {
  for (NodeId node = 0; node < std::ssize(rooms); ++node) {
    order_.emplace_hint(order_.end(), rooms[node], node);
  }
}

std::optional<NodeId> Rooms::tightest_fit(Weight weight) const {
  const auto found = order_.lower_bound({weight, 0});
  return found == order_.end() ? std::nullopt : std::optional(found->second);
}

void Rooms::set(NodeId node, Weight room) {
  auto entry = order_.extract({rooms_[node], node});
  entry.value().first = rooms_[node] = room;
  order_.insert(std::move(entry));
}

std::vector<std::int32_t> heaviest_first(std::span<const Weight> weights) {
  std::vector<std::int32_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](auto item) { return weights[item]; });
  return order;
}

Assignment pack_greedily(std::span<const Weight> weights, std::span<const Weight> limits) {
  using Opening = std::tuple<Weight, std::int32_t, NodeId>;  // -room, items, node
  std::priority_queue<Opening, std::vector<Opening>, std::greater<>> openings;
  for (NodeId node = 0; node < std::ssize(limits); ++node) {
    openings.emplace(-limits[node], 0, node);
  }
  Assignment node_of(weights.size());
  for (const auto item : heaviest_first(weights)) {
    const auto [excess, items, node] = openings.top();
    openings.pop();
    openings.emplace(excess + weights[item], items + 1, node);
    node_of[item] = node;
  }
  return node_of;
}

Candidate pack(std::span<const Weight> weights, const Goal& goal) {
  Candidate best{.node_of = pack_greedily(weights, goal.limits), .quality = {}};
  best.quality = evaluate(weights, goal, best.node_of);
  if (best.quality.overload > 0) {
    best = level(weights, goal, std::move(best.node_of));
  }
  if (best.quality.overload > 0) {
    best.keep_better(level(weights, goal, pack_tightly(weights, goal.limits)));
  }
  return best;
}

Assignment pack_evenly(const VertexData& vertices, const Goal& goal) {
  if (vertices.columns.empty()) {
    return level(vertices.weights, goal, pack_greedily(vertices.weights, goal.limits)).node_of;
  }
  std::vector<Rooms> rooms(goal.column_limits.begin(), goal.column_limits.end());
  const auto columns = std::views::iota(std::size_t{0}, rooms.size());
  Assignment node_of(vertices.count());
  for (const Vertex vertex : heaviest_first(vertices.weights)) {
    const auto weight = [&](std::size_t column) { return vertices.columns[column][vertex]; };
    // Of the nodes with most room for its greatest weight, it takes the one that it fills least.
    std::pair<Weight, NodeId> best{-weight_ceiling, 0};
    const auto consider = [&](NodeId node) {
      Weight least = weight_ceiling;
      for (const std::size_t column : columns) {
        least =
            weight(column) > 0 ? std::min(least, rooms[column].room(node) - weight(column)) : least;
      }
      best = std::max(best, {least, node});
      return false;
    };
    std::ignore = rooms[std::ranges::max(columns, {}, weight)].roomiest_that(consider, 32);
    node_of[vertex] = best.second;
    for (const std::size_t column : columns) {
      rooms[column].add(best.second, weight(column));
    }
  }
  return node_of;
}

Candidate level(std::span<const Weight> weights, const Goal& goal, Assignment node_of) {
  Leveller leveller(weights, goal, node_of);
  leveller.occupy_empty_nodes();
  leveller.lower_peak();
  leveller.raise_floor();
  const Quality quality = evaluate(weights, goal, node_of);
  return {std::move(node_of), quality};
}

}  // namespace kinplace::detail
