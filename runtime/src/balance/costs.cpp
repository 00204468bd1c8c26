#include "balance/costs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>

#include "distribution/staging.hpp"
#include "mpi/all_to_all.hpp"
#include "planning/standing.hpp"
#include "runtime/agreement.hpp"

namespace kinplace::detail {
namespace {

/// What rounding the work to whole numbers may add to an imbalance.
constexpr double rounding = 1e-7;

void require_in_range(const RebalanceOptions& options) {
  const auto require = [](const char* name, double value, bool holds, const char* rule) {
    if (!holds) {
      throw InputError(fmt::format("the option {} is {}, but must be {}", name, value, rule));
    }
  };
  const auto is_amount = [](double value) { return value >= 0 && std::isfinite(value); };
  const double move_cost = options.move_cost.value_or(0);
  const auto cap = static_cast<double>(options.memory_cap.value_or(0));
  require("imbalance", options.imbalance, is_amount(options.imbalance), "finite and 0 or more");
  require("steps", options.steps, options.steps >= 0, "0 or more");
  require("move_cost", move_cost, is_amount(move_cost), "finite and 0 or more");
  require("speed", options.speed, is_amount(options.speed) && options.speed > 0,
          "finite and above 0");
  require("memory_cap", cap, cap >= 0, "0 or more");
}

std::vector<std::vector<double>> read_work(const DistributionData& data,
                                           MatrixView<const double> costs, double speed) {
  require_field("the field of costs", costs, data.share, data.context->device);
  if (costs.cols() < 1 || costs.cols() > max_weights) {
    throw ShapeError(fmt::format("the field of costs has {} columns, but may have 1 to {}",
                                 costs.cols(), max_weights));
  }
  const HostCopy host(data.context->device, costs);
  const MatrixView<const double> values = host.doubles();
  std::vector work(costs.cols(), std::vector<double>(data.share.entities.size()));
  for (Index row = 0; row < data.share.entity_count(); ++row) {
    for (Index cost = 0; cost < costs.cols(); ++cost) {
      const double own = work[cost][row] = values(row, cost) * speed;
      if (!std::isfinite(own) || own < 0) {
        throw InputError(fmt::format("entity {} costs {}; a cost is finite and 0 or more",
                                     data.share.entities[row], values(row, cost)));
      }
    }
  }
  return work;
}

}  // namespace

Costs::Costs(const DistributionData& data, MatrixView<const double> costs,
             const RebalanceOptions& options)
    : data_(data), options_(options) {
  const Communicator& comm = data.comm;
  std::vector<std::vector<double>> given;
  require_agreement(comm.get(), "rebalance",
                    {{"the number of costs", costs.cols()},
                     {"the imbalance", options.imbalance},
                     {"the steps", options.steps},
                     {"the cost of a move, which is -1 for none", options.move_cost.value_or(-1)},
                     {"whether to move always", options.always}},
                    [&] {
                      require_in_range(options);
                      given = read_work(data, costs, options.speed);
                      speeds_.resize(comm.size());
                      totals_.resize(given.size());
                      work_.assign(given.size(), std::vector<Weight>(given[0].size()));
                    });
  check(MPI_Allgather(&options.speed, 1, MPI_DOUBLE, speeds_.data(), 1, MPI_DOUBLE, comm.get()));
  all_speeds_ = std::reduce(speeds_.begin(), speeds_.end());
  for (std::size_t cost = 0; cost < given.size(); ++cost) {
    const double own = std::reduce(given[cost].begin(), given[cost].end());
    const double total = totals_[cost] = comm.broadcast(comm.combine(own, MPI_SUM));
    if (!std::isfinite(total)) {
      throw InputError("the costs add up to more than a double holds; scale them down");
    }
    std::ranges::transform(given[cost], work_[cost].begin(), [&](double work) {
      return work == 0 ? 0 : static_cast<Weight>(work / total * units) + 1;
    });
  }
}

bool Costs::is_idle(Index row) const {
  return std::ranges::all_of(work_, [&](const auto& of_cost) { return of_cost[row] == 0; });
}

std::vector<double> Costs::imbalance(std::span<const int> ranks) const {
  std::vector<double> imbalance;
  for (const std::vector<Weight>& of_cost : work_) {
    auto loads =
        data_.comm.together([&] { return sum_by_node(of_cost, ranks, data_.comm.size()); });
    combine_all(data_.comm, loads);
    const auto total = static_cast<double>(std::reduce(loads.begin(), loads.end()));
    const double slowest = std::transform_reduce(loads.begin(), loads.end(), speeds_.begin(), 0.0,
                                                 std::ranges::max, std::divides{});
    imbalance.push_back(total == 0 ? 0 : std::max(slowest * all_speeds_ / total - 1, 0.0));
  }
  return imbalance;
}

bool Costs::is_balanced(std::span<const double> imbalance) const {
  return std::ranges::max(imbalance) <= options_.imbalance + rounding;
}

// Costs may be in different units, so the gain is that in the worst imbalance. Times are in steps
// of a balanced run.
bool Costs::pays(std::span<const double> before, std::span<const double> after,
                 Index own_moves) const {
  const double gain = std::ranges::max(before) - std::ranges::max(after);
  const double step = std::ranges::max(totals_) / all_speeds_;
  const double each = options_.move_cost
                          ? *options_.move_cost / step
                          : 10.0 * data_.comm.size() / static_cast<double>(data_.entity_count);
  const Index tenths = data_.comm.combine(10 * own_moves + data_.share.entity_count(), MPI_MAX);
  return options_.steps * gain > each * static_cast<double>(tenths) / 10;
}

std::string Costs::name_oversize_entity() const {
  constexpr EntityId none = std::numeric_limits<EntityId>::max();
  const double limit = (1 + options_.imbalance) * std::ranges::max(speeds_) / all_speeds_ * units;
  EntityId found = none;
  for (const std::vector<Weight>& of_cost : work_) {
    for (std::size_t row = 0; row < of_cost.size(); ++row) {
      found = static_cast<double>(of_cost[row]) > limit ? std::min(found, data_.share.entities[row])
                                                        : found;
    }
  }
  found = data_.comm.combine(found, MPI_MIN);
  return found == none ? "" : fmt::format("entity {} alone costs more than a rank may hold", found);
}

}  // namespace kinplace::detail
