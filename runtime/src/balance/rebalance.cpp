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
#include "distribution/linking.hpp"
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

  /// Returns the routes of the entities that leave this rank, or nothing if no rank moves any.
  std::optional<Router> decide() {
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
    return is_worth_it && comm_.combine(moves, MPI_MAX) > 0 ? std::optional(std::move(router))
                                                            : std::nullopt;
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

/// Collective. Moves each link to the new rank of the entity that it starts from.
std::vector<Link> migrate_links(const Migration& migration, const Communicator& comm,
                                const Share& share, std::vector<Link> (*links_of)(const Share&)) {
  return migration
      .migrate(comm.together([&] {
        Ragged<Link> links{.values = links_of(share)};
        for (const EntityId id : share.entities) {
          Index end = links.offsets.back();
          while (end < std::ssize(links.values) && links.values[end].from == id) {
            ++end;
          }
          links.offsets.push_back(end);
        }
        return links;
      }))
      .values;
}

MigrationData plan_migration(const DistributionData& data, Router router) {
  MigrationData migration{.context = data.context, .before = data.share, .after = data.share};
  std::vector<bool> leaves(data.share.entities.size());
  for (const std::int32_t row : router.order()) {
    leaves[row] = true;
  }
  for (std::int32_t row = 0; row < std::ssize(leaves); ++row) {
    if (!leaves[row]) {
      migration.kept.push_back(row);
    }
  }
  migration.after.entities = std::ssize(migration.kept) + item_count(router.incoming());
  migration.router = std::move(router);
  return migration;
}

}  // namespace
}  // namespace detail

Migration Distribution::rebalance(Field<const double> costs, const RebalanceOptions& options) {
  const detail::Communicator& comm = data_->comm;
  std::optional<detail::Router> router = detail::Rebalancer(*data_, costs, options).decide();
  const auto plan = comm.together([&] {
    return std::make_shared<detail::MigrationData>(
        detail::plan_migration(*data_, router ? std::move(*router) : detail::Router()));
  });
  Migration migration(plan);
  if (!router) {
    return migration;
  }
  plan->moved = comm.combine(std::ssize(plan->router.order()), MPI_SUM);
  const detail::Share& share = data_->share;
  const std::vector<EntityId> ids = migration.migrate(share.entities);
  const auto parents = detail::migrate_links(migration, comm, share, detail::parent_links_of);
  const auto neighbours = detail::migrate_links(migration, comm, share, detail::neighbour_links_of);
  auto moved = std::make_shared<detail::DistributionData>(
      data_->context, detail::link_share(comm, {ids, parents, neighbours}));
  plan->after = moved->share;
  std::exchange(data_, std::move(moved))->is_outdated = true;
  return migration;
}

}  // namespace kinplace
