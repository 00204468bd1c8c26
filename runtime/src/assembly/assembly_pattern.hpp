// Combines contributions by target. They are sorted by target once, so that each result is summed
// in registers. Those for another rank's targets become unrounded partial results, which travel
// while the local targets are computed, and are then merged by their owners. For fields on a GPU,
// the partial results that arrive are uploaded, and each row is one list of terms there.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "distribution/card_rows.hpp"
#include "distribution/snapshot.hpp"
#include "kernels/resident_lists.hpp"
#include "operations/exact_rows.hpp"

namespace kinplace::detail {

class AssemblyPattern {
 public:
  /// Collective. `targets` has the rank and row of each contribution, or an empty place. `rows`
  /// counts the rows of this rank's results.
  AssemblyPattern(const DistributionData& data, std::span<const Place> targets, RowCounts rows);

  /// Collective. `keeps` says whether the values in `out` take part.
  void run(const ConstNumberField& contributions, const NumberField& out, Op op, bool keeps) const;

 private:
  /// One call's operands, in host memory.
  struct Operands {
    ConstNumberField contributions;
    std::optional<ConstNumberField> kept;
    NumberField results;
    Op op;
  };

  [[nodiscard]] Partials make_partials(const Operands& operands) const;
  template <class T>
  void combine_local(const Operands& operands, MatrixView<T> results) const;
  void merge_arrivals(const Operands& operands, std::span<const double> terms) const;
  void run_on_host(const Operands& operands, const AnyField& own_rows) const;

  /// Returns two levels: the partial results, and this rank's rows.
  [[nodiscard]] TermLists term_lists() const;
  /// Returns the rows that arrived, each followed by its position in `merged_`, in that order.
  [[nodiscard]] std::vector<double> sorted_by_merge(std::span<const double> terms,
                                                    Index width) const;
  void run_on_card(ResidentKernels& card, Op op, ListOperands operands) const;

  Snapshot made_for_;
  RowCounts rows_;
  Index contribution_count_;
  Router router_;  ///< Routes the partial results.
  /// The contributions to each of this rank's rows, and then those to each partial result.
  Lists<std::int32_t> by_target_;
  std::vector<std::int32_t> merged_;  ///< The rows that partial results arrive for, ascending.
  std::vector<std::int32_t> merge_of_arrival_;  ///< Each arrival's position in `merged_`.
  OnCard<std::shared_ptr<const CardLists>> card_lists_;
};

}  // namespace kinplace::detail
