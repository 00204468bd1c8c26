// Rebalancing plans twice across the ranks. A replan moves little, but keeps the faults of the old
// placement. A fresh plan is taken instead if the traffic that it saves is worth its further moves.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "balance/migration_data.hpp"
#include "balance/renumbering.hpp"
#include "kernels/backend.hpp"
#include "planning/scoring.hpp"
#include "planning/task.hpp"

namespace kinplace {
namespace detail {
namespace {

/// A rank for each own entity, with figures that cover all ranks.
struct Proposal {
  std::vector<int> ranks;
  std::vector<double> imbalance;
  double traffic = 0;
  Index moved = 0;
};

/// Decides which entities move. All calls are collective, and all ranks reach the same decision.
class Rebalancer {
 public:
  Rebalancer(const DistributionData& data, MatrixView<const double> costs,
             const RebalanceOptions& options)
      : data_(data),
        comm_(data.comm),
        options_(options),
        costs_(data, costs, options),
        problem_(data, costs_, options),
        here_{
            comm_.together([&] { return std::vector(data.share.entities.size(), comm_.rank()); })},
        before_(costs_.imbalance(here_.node_of)) {}

  /// Returns the new rank of each own entity, or nothing if none is to move.
  std::optional<std::vector<int>> decide(BalanceReport& report) {
    report = {before_, costs_.is_balanced(before_)};
    const bool must_move = breaks_constraints();
    const bool is_forced = must_move || (options_.always && comm_.size() > 1);
    if (!is_forced && report.balanced) {
      return std::nullopt;
    }
    if (!is_forced && !costs_.pays(before_, std::array{0.0}, 0)) {
      report.cause = no_gain();
      return std::nullopt;
    }
    Proposal chosen = choose(!must_move && report.balanced);
    const bool is_taken =
        is_forced || costs_.pays(before_, chosen.imbalance, own_moves(chosen.ranks));
    if (is_taken) {
      report = {chosen.imbalance, costs_.is_balanced(chosen.imbalance)};
    }
    if (!report.balanced) {
      report.cause = costs_.is_balanced(chosen.imbalance) ? no_gain() : explain_imbalance();
    }
    return is_taken ? std::optional(std::move(chosen.ranks)) : std::nullopt;
  }

 private:
  [[nodiscard]] bool breaks_constraints() const {
    if (!problem_.is_constrained()) {
      return false;
    }
    const BlockData blocks = problem_.entities(false);
    if (comm_.size() == 1) {
      static_cast<void>(make_plan(blocks.block, problem_.machine()));  // throws for a conflict
    }
    return !find_broken_constraint(blocks, problem_.machine(), {here_.node_of}).empty();
  }

  /// The fresh plan wins if the fraction by which the other's traffic exceeds its own is worth its
  /// further moves, at the price that replanning puts on them.
  Proposal choose(bool is_valid_already) {
    Proposal near =
        is_valid_already ? assess(problem_.hierarchy(false), here_.node_of) : propose(&here_);
    const bool is_near_balanced = costs_.is_balanced(near.imbalance);
    if (is_near_balanced && near.traffic < comm_.size()) {
      return near;
    }
    Proposal fresh = propose(nullptr);
    if (fresh.traffic < near.traffic && near.traffic < 2 * fresh.traffic) {
      fresh = propose(&here_, &fresh.ranks);  // takes back the moves that gain little
    }
    if (is_near_balanced != costs_.is_balanced(fresh.imbalance)) {
      return is_near_balanced ? near : fresh;
    }
    const double fall = std::ranges::max(near.imbalance) - std::ranges::max(fresh.imbalance);
    if (!is_near_balanced && std::abs(fall) > options_.imbalance) {
      return fall > 0 ? fresh : near;
    }
    const double saved = near.traffic - fresh.traffic;
    const double worth = saved / (fresh.traffic + comm_.size()) *
                         static_cast<double>(data_.entity_count) / reluctance_to_move;
    if (saved <= 0 || worth <= static_cast<double>(fresh.moved - near.moved)) {
      return near;
    }
    paid_moves_ = std::max<Index>(fresh.moved - near.moved, 0);
    return fresh;
  }

  [[nodiscard]] Proposal propose(const OldPlan* old,
                                 const std::vector<int>* start = nullptr) const {
    constexpr Index core_size = 8192;
    const DistributedHierarchy hierarchy = problem_.hierarchy(old != nullptr);
    const PlanOptions options{.objective = Objective::traffic,
                              .imbalance = options_.imbalance,
                              .threads = data_.context->cpu.backend().threads()};
    const auto each = static_cast<Weight>(Costs::units) / std::max<Index>(data_.entity_count, 1);
    const auto sizes = comm_.together([&] { return std::vector(here_.node_of.size(), each); });
    std::vector<int> ranks =
        plan_and_verify({hierarchy, problem_.machine(), options, old, 1, sizes, core_size, start})
            .node_of;
    renumber_parts(comm_, problem_, ranks);
    return assess(hierarchy, std::move(ranks));
  }

  [[nodiscard]] Proposal assess(const DistributedHierarchy& hierarchy,
                                std::vector<int> ranks) const {
    Plan plan{std::move(ranks)};
    const auto traffic = static_cast<double>(traffic_of(hierarchy.data(), plan, comm_.size()));
    const Index moved = comm_.combine(
        std::ssize(plan.node_of) - std::ranges::count(plan.node_of, comm_.rank()), MPI_SUM);
    std::vector<double> imbalance = costs_.imbalance(plan.node_of);
    return {std::move(plan.node_of), std::move(imbalance), traffic, moved};
  }

  /// Returns how many entities this rank would send and receive, less those that pay for
  /// themselves.
  [[nodiscard]] Index own_moves(const std::vector<int>& ranks) const {
    const Router router(comm_, std::ssize(ranks),
                        [&](Index row) { return ranks[row] == comm_.rank() ? -1 : ranks[row]; });
    return std::max<Index>(
        item_count(router.outgoing()) + item_count(router.incoming()) - paid_moves_, 0);
  }

  [[nodiscard]] std::string no_gain() const {
    return fmt::format(
        "moving entities would cost more than it saves in {} steps; raise `steps` or set `always`",
        options_.steps);
  }

  [[nodiscard]] std::string explain_imbalance() const {
    const std::string oversize = costs_.name_oversize_entity();
    return !oversize.empty() ? oversize
           : problem_.is_constrained()
               ? "no even placement was found that meets the hard constraints"
               : "the entities are too few or too costly to be shared out that evenly";
  }

  const DistributionData& data_;
  const Communicator& comm_;
  const RebalanceOptions& options_;
  Costs costs_;
  RebalancingProblem problem_;
  /// The placement as it is, and its imbalance in each cost.
  OldPlan here_;
  std::vector<double> before_;
  Index paid_moves_ = 0;
};

}  // namespace
}  // namespace detail

Migration Distribution::rebalance(Field<const double> costs, const RebalanceOptions& options) {
  BalanceReport report;
  const auto ranks = detail::Rebalancer(*data_, costs, options).decide(report);
  const auto migration =
      ranks ? detail::move_entities(data_, *ranks) : detail::keep_entities(*data_);
  migration->balance = std::move(report);
  return Migration(migration);
}

}  // namespace kinplace
