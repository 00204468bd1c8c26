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

Columns columns_in_use(const HierarchyData& data) {
  Columns columns;
  for (const WeightColumn& column : data.further_weights) {
    if (total_of(column.weights) > 0) {
      columns.push_back(column.weights);
    }
  }
  if (columns.empty() || total_of(data.weights) > 0) {
    columns.insert(columns.begin(), data.weights);
  }
  return columns;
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

Weighing weigh(const HierarchyData& data, const MachineData& machine, const PlanOptions& options) {
  Columns columns = columns_in_use(data);
  Goal goal;
  for (std::size_t column = 0; column < columns.size() && options.min_load > 0; ++column) {
    goal.least.push_back(least_loads(total_of(columns[column]), machine, options.min_load));
  }
  if (columns.size() == 1) {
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
    scale(goal.column_limits.emplace_back(load_limits(total, machine, options.imbalance)));
    scale(columns[column]);
    if (!goal.least.empty()) {
      scale(goal.least[column]);
    }
  }
  goal.limits = mean_of(goal.column_limits, true);
  std::vector<Weight> main = mean_of(columns, false);
  return {{std::move(main), std::move(columns)}, std::move(goal)};
}

}  // namespace kinplace::detail
