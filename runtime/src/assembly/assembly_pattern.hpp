// Combines contributions by target. They are sorted by target once, so that each result is summed
// in registers. Those for another rank's targets become unrounded partial results, which travel
// while the local targets are computed, and are then merged by their owners.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "distribution/snapshot.hpp"
#include "distribution/staging.hpp"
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

  Snapshot made_for_;
  RowCounts rows_;
  Index contribution_count_;
  Router router_;  ///< Routes the partial results.
  /// The contributions to each of this rank's rows, and then those to each partial result.
  Lists<std::int32_t> by_target_;
  std::vector<std::int32_t> merged_;  ///< The rows that partial results arrive for, ascending.
  std::vector<std::int32_t> merge_of_arrival_;  ///< Each arrival's position in `merged_`.
};

}  // namespace kinplace::detail
