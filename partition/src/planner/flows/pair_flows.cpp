#include "planner/flows/pair_flows.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>
#include <utility>

#include "planner/flows/region.hpp"

namespace kinplace::detail {
namespace {

struct Border {
  NodePair nodes{};
  std::vector<Net> nets;
  Weight weight = 0;
};

/// Returns the borders that have an active node on either side, heaviest first.
std::vector<Border> find_borders(const Placement& placement, const std::vector<bool>& active) {
  constexpr std::size_t widest_net = 8;
  std::map<NodePair, Border> by_pair;
  for (Net net = 0; net < placement.graph().net_count(); ++net) {
    const auto shares = placement.shares(net);
    for (std::size_t i = 1; i < shares.size() && shares.size() <= widest_net; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const auto [low, high] = std::minmax(shares[i].node, shares[j].node);
        if (active[low] || active[high]) {
          Border& border = by_pair[{low, high}];
          border.nodes = {low, high};
          border.nets.push_back(net);
          border.weight += placement.graph().net_weight(net) * (shares.size() == 2 ? 1 : 0);
        }
      }
    }
  }
  std::vector<Border> borders;
  borders.reserve(by_pair.size());
  for (auto& [nodes, border] : by_pair) {
    borders.push_back(std::move(border));
  }
  std::ranges::stable_sort(borders, std::greater{}, &Border::weight);
  return borders;
}

/// Takes from the borders the first ones that share no node.
std::vector<Border> take_matching(std::vector<Border>& borders, NodeId nodes) {
  std::vector<bool> is_taken(nodes, false);
  std::vector<Border> matching;
  std::vector<Border> rest;
  for (Border& border : borders) {
    const bool is_free = !is_taken[border.nodes[0]] && !is_taken[border.nodes[1]];
    if (is_free) {
      is_taken[border.nodes[0]] = is_taken[border.nodes[1]] = true;
    }
    (is_free ? matching : rest).push_back(std::move(border));
  }
  borders = std::move(rest);
  return matching;
}

class PairFlows {
 public:
  explicit PairFlows(Gains& gains)
      : gains_(gains), placement_(gains.placement()), moved_(placement_.graph().vertex_count()) {}

  Bitmap run(Random& random) {
    constexpr int most_rounds = 4;
    constexpr std::int64_t work_per_pin = 30;
    const std::int64_t most_work = work_per_pin * placement_.graph().pin_count();
    std::vector<bool> active(placement_.goal().node_count(), true);
    for (int round = 0; round < most_rounds && work_ < most_work; ++round) {
      std::vector<Border> borders = find_borders(placement_, active);
      active.assign(active.size(), false);
      while (!borders.empty() && work_ < most_work) {
        work_ += std::ssize(borders);
        improve(take_matching(borders, placement_.goal().node_count()), active, random.fork());
      }
    }
    return std::move(moved_);
  }

 private:
  void improve(std::vector<Border> matching, std::vector<bool>& active, const Random& random) {
    std::vector<std::vector<Move>> moves(matching.size());
    for_each_task(static_cast<std::int32_t>(matching.size()), [&](std::int32_t pair) {
      random.branch(pair).shuffle(matching[pair].nets);
      moves[pair] = find_moves(matching[pair]);
    });
    for (std::size_t pair = 0; pair < matching.size(); ++pair) {
      if (!moves[pair].empty() && make(moves[pair])) {
        active[matching[pair].nodes[0]] = active[matching[pair].nodes[1]] = true;
      }
    }
  }

  std::vector<Move> find_moves(const Border& border) {
    std::optional<Region>& own = regions_.local();
    Region& region = own ? *own : own.emplace(placement_);
    std::int64_t work = 0;
    const auto sides = find_balanced_cut(region.around(border.nodes, border.nets), work);
    work_ += work;
    std::vector<Move> moves;
    for (std::size_t point = 0; sides && point < region.vertices().size(); ++point) {
      const Move move{region.vertices()[point], border.nodes[(*sides)[point]]};
      if (move.vertex != unlabelled && placement_.node_of(move.vertex) != move.to) {
        moves.push_back(move);
      }
    }
    return moves;
  }

  /// Makes the moves, and returns whether it kept them. A cut respects only one limit for each
  /// node, so the moves are undone unless the whole quality improves.
  bool make(std::vector<Move>& moves) {
    const Quality before = placement_.quality();
    const auto exchange_all = [&] {
      for (Move& move : moves) {
        const NodeId from = placement_.node_of(move.vertex);
        gains_.move(move.vertex, std::exchange(move.to, from));
        moved_.insert(move.vertex);
      }
    };
    exchange_all();
    const bool is_better = placement_.quality() < before;
    if (!is_better) {
      exchange_all();
    }
    return is_better;
  }

  Gains& gains_;
  const Placement& placement_;
  PerThread<std::optional<Region>> regions_;
  Bitmap moved_;
  std::atomic<std::int64_t> work_ = 0;
};

}  // namespace

Bitmap improve_by_flows(Gains& gains, Random& random) {
  return PairFlows(gains).run(random);
}

}  // namespace kinplace::detail
