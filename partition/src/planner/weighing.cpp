#include "planner/weighing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/machine_data.hpp"

namespace kinplace::detail {
namespace {

Weight total_of(const std::vector<Weight>& weights) {
  return std::reduce(weights.begin(), weights.end());
}

/// Removes the weights that are zero throughout, with their limits, until one is left.
void drop_unused(Columns& weights, NodeLimits& limits) {
  for (auto column = std::ssize(weights) - 1; column >= 0 && weights.size() > 1; --column) {
    if (total_of(weights[column]) == 0) {
      for (Columns* columns : {&weights, &limits.most, &limits.least}) {
        if (!columns->empty()) {
          columns->erase(columns->begin() + column);
        }
      }
    }
  }
}

/// Returns the mean of the columns for each index, with each term rounded down or up.
std::vector<Weight> mean_of(const Columns& columns, bool rounds_up) {
  const auto count = std::ssize(columns);
  std::vector<Weight> means(columns.front().size(), 0);
  for (const std::vector<Weight>& column : columns) {
    for_each_index(std::ssize(means), [&](std::int32_t at) {
      means[at] += (column[at] + (rounds_up ? count - 1 : 0)) / count;
    });
  }
  return means;
}

}  // namespace

NodeLimits limits_of(std::span<const Weight> totals, const Machine& machine,
                     const PlanOptions& options) {
  const MachineData& nodes = machine.data();
  NodeLimits limits{.hosts = nodes.hosts};
  for (const Weight total : totals) {
    limits.most.push_back(load_limits(total, nodes, options.imbalance));
    if (options.min_load != 0) {
      limits.least.push_back(least_loads(total, nodes, options.min_load));
    }
  }
  for (NodeId node = 0; node < nodes.node_count; ++node) {
    limits.memory.push_back(nodes.memory(node));
  }
  return limits;
}

Weighing weigh(Columns columns, NodeLimits limits) {
  drop_unused(columns, limits);
  Goal goal{.limits = {}, .least = std::move(limits.least)};
  if (columns.size() == 1) {
    goal.limits = std::move(limits.most.front());
    return {{std::move(columns.front())}, std::move(goal)};
  }
  Weight common = Weight{1} << 40;
  for (const std::vector<Weight>& column : columns) {
    common = std::max(common, total_of(column));
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const Weight total = total_of(columns[column]);
    const auto scale = [&](std::vector<Weight>& values) {
      for (Weight& value : values) {
        value = std::min(value, total) * (common / total);
      }
    };
    scale(goal.column_limits.emplace_back(std::move(limits.most[column])));
    scale(columns[column]);
    if (!goal.least.empty()) {
      scale(goal.least[column]);
    }
  }
  goal.limits = mean_of(goal.column_limits, true);
  std::vector<Weight> main = mean_of(columns, false);
  return {{std::move(main), std::move(columns)}, std::move(goal)};
}

Weighing weigh(const HierarchyData& data, const Machine& machine, const PlanOptions& options) {
  Columns columns;
  std::vector<Weight> totals(data.weight_count());
  for (int which = 0; which < data.weight_count(); ++which) {
    totals[which] = total_of(columns.emplace_back(data.weights_of(which)));
  }
  return weigh(std::move(columns), limits_of(totals, machine, options));
}

}  // namespace kinplace::detail
