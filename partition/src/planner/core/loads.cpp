#include "planner/core/loads.hpp"

namespace kinplace::detail {
namespace {

Budget budget_after(std::span<const Weight> weights, const std::vector<Weight>& limits,
                    const Assignment& node_of) {
  Budget budget(limits);
  const auto nodes = static_cast<NodeId>(limits.size());
  const std::vector<Weight> loads = sum_by_label(node_of, nodes, weights);
  for (NodeId node = 0; node < nodes; ++node) {
    budget.use(node, loads[node]);
  }
  return budget;
}

}  // namespace

Loads::Loads(const VertexData& vertices, const Goal& goal, const Assignment& node_of)
    : vertices_(&vertices),
      goal_(&goal),
      main_(budget_after(vertices.weights, goal.limits, node_of)),
      sizes_(sum_by_label(node_of, goal.node_count())),
      occupied_(goal.node_count() - static_cast<NodeId>(std::ranges::count(sizes_, 0))) {
  for (std::size_t column = 0; column < vertices.columns.size(); ++column) {
    columns_.push_back(budget_after(vertices.columns[column], goal.column_limits[column], node_of));
  }
}

template <class Term>
Weight Loads::sum_lacks(NodeId node, const Term& term) const {
  Wide all = 0;
  for (std::size_t column = 0; column < goal_->least.size(); ++column) {
    const Weight used = columns_.empty()
                            ? load(node)
                            : goal_->column_limits[column][node] - columns_[column].room(node);
    all += term(goal_->least[column][node] - used,
                columns_.empty() ? vertices_->weights : vertices_->columns[column]);
  }
  return static_cast<Weight>(std::min<Wide>(all, weight_ceiling));
}

Weight Loads::shortfall(NodeId node) const {
  return sum_lacks(node, [](Weight lack, const auto&) { return std::max<Weight>(lack, 0); });
}

Weight Loads::supply(Vertex vertex, NodeId to) const {
  return sum_lacks(
      to, [&](Weight lack, const auto& of) { return std::clamp<Weight>(lack, 0, of[vertex]); });
}

bool Loads::can_spare(Vertex vertex, NodeId from) const {
  return sum_lacks(from, [&](Weight lack, const auto& of) {
           return std::clamp<Weight>(lack + of[vertex], 0, of[vertex]);
         }) == 0;
}

Quality Loads::quality() const {
  Quality quality{.overload = overload(), .missing_nodes = missing_nodes()};
  quality.peak = -std::ranges::min(rooms());
  for (const Budget& column : columns_) {
    quality.peak = std::max(quality.peak, -std::ranges::min(column.rooms()));
  }
  for (NodeId node = 0; node < goal_->node_count() && !goal_->least.empty(); ++node) {
    quality.shortfall += std::min(shortfall(node), weight_ceiling - quality.shortfall);
  }
  return quality;
}

}  // namespace kinplace::detail
