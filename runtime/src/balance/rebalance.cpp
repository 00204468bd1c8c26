#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "balance/migration_data.hpp"
#include "balance/steps.hpp"
#include "kernels/checks.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

void require_in_range(const RebalanceOptions& options) {
  const auto require = [](const char* name, double value, bool holds, const char* rule) {
    if (!holds) {
      throw InputError(fmt::format("the option {} is {}, but must be {}", name, value, rule));
    }
  };
  const auto is_amount = [](double value) { return value >= 0 && std::isfinite(value); };
  const double move_cost = options.move_cost.value_or(0);
  require("imbalance", options.imbalance, is_amount(options.imbalance), "finite and 0 or more");
  require("steps", options.steps, options.steps >= 0, "0 or more");
  require("move_cost", move_cost, is_amount(move_cost), "finite and 0 or more");
  require("speed", options.speed, is_amount(options.speed) && options.speed > 0,
          "finite and above 0");
}

std::vector<double> read_work(const DistributionData& data, MatrixView<const double> costs,
                              double speed) {
  require_field("the field of costs", costs, data.share, data.context->device);
  require_shape("the field of costs", costs, costs.rows(), 1);
  const HostCopy host(data.context->device, costs);
  const MatrixView<const double> values = host.doubles();
  std::vector<double> work(data.share.entities.size());
  for (Index row = 0; row < std::ssize(work); ++row) {
    work[row] = values(row, 0) * speed;
    if (!std::isfinite(work[row]) || work[row] < 0) {
      throw InputError(fmt::format("entity {} costs {}; a cost is finite and 0 or more",
                                   data.share.entities[row], values(row, 0)));
    }
  }
  return work;
}

/// Decides which entities move. Work is a fraction of the total, and a time is work divided by a
/// rank's speed. All calls are collective, and all ranks reach the same decision.
class Rebalancer {
 public:
  Rebalancer(const DistributionData& data, MatrixView<const double> costs,
             const RebalanceOptions& options)
      : data_(data), comm_(data.comm), options_(options) {
    require_agreement(comm_.get(), "rebalance",
                      {{"the imbalance", options.imbalance},
                       {"the steps", options.steps},
                       {"the cost of a move, which is -1 for none", options.move_cost.value_or(-1)},
                       {"whether to move always", options.always}},
                      [&] {
                        require_in_range(options);
                        work_ = read_work(data, costs, options.speed);
                        speeds_.resize(comm_.size());
                        loads_.resize(comm_.size());
                      });
    const double own = std::reduce(work_.begin(), work_.end());
    check(MPI_Allgather(&options.speed, 1, MPI_DOUBLE, speeds_.data(), 1, MPI_DOUBLE, comm_.get()));
    check(MPI_Allgather(&own, 1, MPI_DOUBLE, loads_.data(), 1, MPI_DOUBLE, comm_.get()));
    total_ = std::reduce(loads_.begin(), loads_.end());
    if (!std::isfinite(total_)) {
      throw InputError("the costs add up to more than a double holds; scale them down");
    }
    for (double& work : work_) {
      work /= total_;
    }
  }

  /// Returns the new rank of each entity, or nothing if no rank moves any.
  std::optional<std::vector<NodeId>> decide() {
    if (total_ == 0 || comm_.size() == 1) {
      return std::nullopt;
    }
    const double before = slowest_time() / total_;
    const double ideal = 1 / std::reduce(speeds_.begin(), speeds_.end());
    if (!options_.always &&
        (before <= (1 + options_.imbalance) * ideal || !pays(before - ideal, ideal, 0))) {
      return std::nullopt;
    }
    const FinePlan plan = make_fine_plan();
    std::ranges::fill(loads_, 0);
    Router router(comm_, std::ssize(work_), [&](Index row) {
      return plan.ranks[row] == comm_.rank() ? -1 : plan.ranks[row];
    });
    for (std::size_t row = 0; row < work_.size(); ++row) {
      loads_[plan.ranks[row]] += work_[row];
    }
    check(
        MPI_Allreduce(MPI_IN_PLACE, loads_.data(), comm_.size(), MPI_DOUBLE, MPI_SUM, comm_.get()));
    const double after = comm_.broadcast(slowest_time());
    const Index moves = item_count(router.outgoing()) + item_count(router.incoming());
    const bool is_worth_it =
        options_.always || pays(before - after, ideal, std::max(moves - plan.paid_moves, Index{0}));
    return is_worth_it ? std::optional(plan.ranks) : std::nullopt;
  }

 private:
  [[nodiscard]] FinePlan make_fine_plan() const {
    Contraction contraction = contract(data_, work_, resolution());
    CoarsePlan plan = plan_clusters(data_, contraction, speeds_, options_.imbalance);
    return refine_borders(data_, {work_, speeds_, options_.imbalance, 2 * resolution()},
                          std::move(contraction), std::move(plan));
  }

  [[nodiscard]] double slowest_time() const {
    return std::transform_reduce(loads_.begin(), loads_.end(), speeds_.begin(), 0.0,
                                 std::ranges::max, std::divides{});
  }

  /// Returns whether `gain` per step outweighs the busiest rank's moves and pattern rebuilding.
  [[nodiscard]] bool pays(double gain, double ideal, Index own_moves) const {
    const double mean_time = ideal * comm_.size() / static_cast<double>(data_.entity_count);
    const double each = options_.move_cost ? *options_.move_cost / total_ : 10 * mean_time;
    const Index tenths = comm_.combine(10 * own_moves + data_.share.entity_count(), MPI_MAX);
    return options_.steps * gain > each * static_cast<double>(tenths) / 10;
  }

  /// Returns a cluster count high enough to meet the limits, and low enough for one rank to plan.
  [[nodiscard]] Index resolution() const {
    const double per_rank = std::clamp(4 / std::max(options_.imbalance, 1e-3), 128.0, 1024.0);
    const auto least = static_cast<Index>(per_rank) * comm_.size();
    return std::max(least, std::min(data_.entity_count / 16, Index{8192}));
  }

  const DistributionData& data_;
  const Communicator& comm_;
  const RebalanceOptions& options_;
  std::vector<double> work_;
  // The speed and the load of each rank.
  std::vector<double> speeds_;
  std::vector<double> loads_;
  double total_ = 0;
};

}  // namespace
}  // namespace detail

Migration Distribution::rebalance(Field<const double> costs, const RebalanceOptions& options) {
  const auto ranks = detail::Rebalancer(*data_, costs, options).decide();
  return Migration(ranks ? detail::move_entities(data_, *ranks) : detail::keep_entities(*data_));
}

}  // namespace kinplace
