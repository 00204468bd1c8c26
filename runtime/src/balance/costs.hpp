#pragma once

#include <span>
#include <string>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "partition/planner_steps.hpp"

namespace kinplace::detail {

/// The work of this rank's entities in each cost, as whole numbers. A cost's work adds up to about
/// `units` over all ranks, unless it is 0 throughout.
class Costs {
 public:
  static constexpr double units = 1e15;

  /// Collective. Checks the arguments of a rebalance.
  Costs(const DistributionData& data, MatrixView<const double> costs,
        const RebalanceOptions& options);

  [[nodiscard]] const Columns& work() const { return work_; }
  [[nodiscard]] std::span<const double> speeds() const { return speeds_; }
  [[nodiscard]] bool is_idle(Index row) const;

  /// Collective. Returns for each cost by what fraction the slowest rank would exceed its share,
  /// with the own entities on these ranks.
  [[nodiscard]] std::vector<double> imbalance(std::span<const int> ranks) const;
  /// Tells whether every imbalance is within the options' limit.
  [[nodiscard]] bool is_balanced(std::span<const double> imbalance) const;
  /// Collective. Tells whether the fall in imbalance outweighs the busiest rank's moves and the
  /// rebuilding of its patterns.
  [[nodiscard]] bool pays(std::span<const double> before, std::span<const double> after,
                          Index own_moves) const;
  /// Collective. Names an entity that is too costly for any rank, or returns "".
  [[nodiscard]] std::string name_oversize_entity() const;

 private:
  const DistributionData& data_;
  const RebalanceOptions& options_;
  std::vector<double> speeds_;
  double all_speeds_ = 0;
  /// The total work of each cost, in the caller's unit.
  std::vector<double> totals_;
  Columns work_;
};

}  // namespace kinplace::detail
