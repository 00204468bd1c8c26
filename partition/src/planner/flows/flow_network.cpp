#include "planner/flows/flow_network.hpp"

#include <numeric>
#include <utility>

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

namespace kinplace::detail {

FlowNetwork::FlowNetwork(Point points, std::span<const Pipe> pipes)
    : reverses_(2 * pipes.size()), residuals_(2 * pipes.size()) {
  std::vector<Index> next_arc(points + 1, 0);
  for (const Pipe& pipe : pipes) {
    ++next_arc[pipe.from + 1];
    ++next_arc[pipe.to + 1];
  }
  std::partial_sum(next_arc.begin(), next_arc.end(), next_arc.begin());
  std::vector<std::pair<Index, Index>> ends(2 * pipes.size());
  for (const Pipe& pipe : pipes) {
    const Arc forward(pipe.from, next_arc[pipe.from]++);
    const Arc backward(pipe.to, next_arc[pipe.to]++);
    ends[forward.idx] = {pipe.from, pipe.to};
    ends[backward.idx] = {pipe.to, pipe.from};
    reverses_[forward.idx] = backward;
    reverses_[backward.idx] = forward;
    residuals_[forward.idx] = pipe.forward;
    residuals_[backward.idx] = pipe.backward;
  }
  graph_ = Graph(boost::edges_are_sorted, ends.begin(), ends.end(), Index(points));
}

void FlowNetwork::tie(Point point, Point terminal) {
  const Arc arc = edge(Index(point), Index(terminal), graph_).first;
  residuals_[terminal == sink ? arc.idx : reverses_[arc.idx].idx] = unbounded;
}

// The residuals serve as the capacities too, so each call goes on where the last one stopped.
Weight FlowNetwork::augment() {
  const auto arc_index = get(boost::edge_index, graph_);
  const auto residuals = boost::make_iterator_property_map(residuals_.data(), arc_index);
  return boost::boykov_kolmogorov_max_flow(
      graph_, residuals, residuals, boost::make_iterator_property_map(reverses_.data(), arc_index),
      get(boost::vertex_index, graph_), Index{source}, Index{sink});
}

}  // namespace kinplace::detail
