#include "planner/flows/region.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

constexpr Point no_point = -1;

/// The region does not grow through a net with more pins.
constexpr std::size_t largest_grown_net = 1000;
constexpr std::int64_t most_pins_per_side = 1 << 20;

}  // namespace

Region::Region(const Placement& placement)
    : placement_(placement),
      graph_(placement.graph()),
      index_of_net_(graph_.net_count(), unlabelled),
      vertex_visits_(graph_.vertex_count(), 0),
      net_visits_(graph_.net_count(), 0) {}

CutProblem Region::around(const NodePair& nodes, std::span<const Net> cut_nets) {
  const std::vector<Vertex> near_source = grow(nodes[source], nodes[sink], cut_nets);
  const std::vector<Vertex> near_sink = grow(nodes[sink], nodes[source], cut_nets);
  vertices_.assign(first_movable, unlabelled);
  vertices_.insert(vertices_.end(), near_source.rbegin(), near_source.rend());
  CutProblem problem;
  problem.first_of_sink_side = static_cast<Point>(vertices_.size());
  vertices_.insert(vertices_.end(), near_sink.begin(), near_sink.end());
  problem.points = static_cast<Point>(vertices_.size());
  for (const Point side : {source, sink}) {
    problem.limits[side] = placement_.goal().limits[nodes[side]];
    problem.weights.push_back(placement_.loads().load(nodes[side]));
  }
  for (Point point = first_movable; point < problem.points; ++point) {
    problem.weights.push_back(graph_.weight(vertices_[point]));
    problem.weights[point < problem.first_of_sink_side ? source : sink] -= problem.weights[point];
    problem.pipes.push_back({source, point, 0});
    problem.pipes.push_back({point, sink, 0});
  }
  count_pins(problem.first_of_sink_side);
  for (Inside& inside : nets_) {
    add_net(nodes, inside, problem);
  }
  add_pins(problem);
  return problem;
}

/// Collects vertices of `node` breadth first from the cut. It takes more weight than `other` has
/// room for, since some weight will move the opposite way.
std::vector<Vertex> Region::grow(NodeId node, NodeId other, std::span<const Net> cut_nets) {
  constexpr int depth = 3;
  const Weight load = placement_.loads().load(node);
  Weight weight_left = std::min(placement_.room(other), load / 4) + load / 5 * 2;
  std::int64_t pins_left = most_pins_per_side;
  std::vector<Vertex> found;
  ++visit_;
  const auto follow = [&](Net net) {
    if (std::exchange(net_visits_[net], visit_) == visit_ ||
        graph_.pins(net).size() > largest_grown_net) {
      return;
    }
    for (const Vertex pin : graph_.pins(net)) {
      if (placement_.node_of(pin) == node && graph_.weight(pin) <= weight_left && pins_left > 0 &&
          (graph_.rules() == nullptr || !graph_.rules()->binds(pin)) &&
          std::ssize(found) + 1 < placement_.loads().size(node) &&
          std::exchange(vertex_visits_[pin], visit_) != visit_) {
        found.push_back(pin);
        weight_left -= graph_.weight(pin);
        pins_left -= std::ssize(graph_.nets(pin));
      }
    }
  };
  std::ranges::for_each(cut_nets, follow);
  std::size_t next = 0;
  for (int layer = 1; layer < depth; ++layer) {
    for (const std::size_t end = found.size(); next < end && weight_left > 0; ++next) {
      std::ranges::for_each(graph_.nets(found[next]), follow);
    }
  }
  return found;
}

void Region::count_pins(Point first_of_sink_side) {
  nets_.clear();
  for (Point point = first_movable; point < std::ssize(vertices_); ++point) {
    for (const Net net : graph_.nets(vertices_[point])) {
      if (index_of_net_[net] == unlabelled) {
        index_of_net_[net] = static_cast<std::int32_t>(nets_.size());
        nets_.push_back({net});
      }
      ++nets_[index_of_net_[net]].pins[point < first_of_sink_side ? source : sink];
    }
  }
}

/// Adds the net as a pipe of its weight, which every pin feeds and is fed by. If the net has pins
/// on a node outside the region, that node's terminal is one end of the pipe.
void Region::add_net(const NodePair& nodes, Inside& inside, CutProblem& problem) const {
  const std::array all{placement_.share(inside.net, nodes[source]).count,
                       placement_.share(inside.net, nodes[sink]).count};
  const bool at_source = all[source] > inside.pins[source];
  const bool at_sink = all[sink] > inside.pins[sink];
  inside.entry = inside.exit = no_point;
  if ((at_source && at_sink) || all[source] + all[sink] < 2) {
    return;
  }
  const Weight weight = graph_.net_weight(inside.net);
  problem.known_cut += all[source] > 0 && all[sink] > 0 ? weight : 0;
  inside.entry = at_source ? source : problem.points++;
  inside.exit = at_sink ? sink : problem.points++;
  problem.pipes.push_back({inside.entry, inside.exit, weight});
}

void Region::add_pins(CutProblem& problem) {
  for (Point point = first_movable; point < std::ssize(vertices_); ++point) {
    for (const Net net : graph_.nets(vertices_[point])) {
      const Inside& inside = nets_[index_of_net_[net]];
      if (inside.entry >= first_movable) {
        problem.pipes.push_back({point, inside.entry, FlowNetwork::unbounded});
      }
      if (inside.exit >= first_movable) {
        problem.pipes.push_back({inside.exit, point, FlowNetwork::unbounded});
      }
    }
  }
  for (const Inside& inside : nets_) {
    index_of_net_[inside.net] = unlabelled;
  }
}

}  // namespace kinplace::detail
