#include "planner/flows/pair_flows.hpp"

#include <algorithm>
#include <map>

#include "planner/flows/region.hpp"

namespace kinplace::detail {
namespace {

struct Border {
  NodePair nodes{};
  std::vector<Net> nets;
  Weight weight = 0;
};

/// The borders that have an active node on a side, heaviest first.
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

class PairFlows {
 public:
  explicit PairFlows(Gains& gains) : gains_(gains), region_(gains.placement()) {}

  std::vector<Vertex> run(Random& random) {
    constexpr int most_rounds = 4;
    constexpr std::int64_t work_per_pin = 30;
    const Placement& placement = gains_.placement();
    const std::int64_t most_work = work_per_pin * placement.graph().pin_count();
    std::vector<bool> active(placement.goal().node_count(), true);
    for (int round = 0; round < most_rounds && work_ < most_work; ++round) {
      std::vector<Border> borders = find_borders(placement, active);
      active.assign(active.size(), false);
      for (Border& border : borders) {
        random.shuffle(border.nets);
        if (work_ < most_work && improve(border)) {
          active[border.nodes[0]] = active[border.nodes[1]] = true;
        }
      }
    }
    return std::move(moved_);
  }

 private:
  bool improve(const Border& border) {
    const CutProblem problem = region_.around(border.nodes, border.nets);
    const auto sides = find_balanced_cut(problem, work_);
    if (!sides) {
      return false;
    }
    const auto vertices = region_.vertices();
    for (std::size_t point = 0; point < vertices.size(); ++point) {
      const NodeId node = border.nodes[(*sides)[point]];
      if (vertices[point] != unlabelled && gains_.placement().node_of(vertices[point]) != node) {
        gains_.move(vertices[point], node);
        moved_.push_back(vertices[point]);
      }
    }
    return true;
  }

  Gains& gains_;
  Region region_;
  std::vector<Vertex> moved_;
  std::int64_t work_ = 0;
};

}  // namespace

std::vector<Vertex> improve_by_flows(Gains& gains, Random& random) {
  return PairFlows(gains).run(random);
}

}  // namespace kinplace::detail
