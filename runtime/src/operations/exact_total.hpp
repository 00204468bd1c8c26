// The exact sum across ranks. Each rank adds its terms to a long accumulator, which loses no bit,
// and one MPI reduction adds the accumulators. The sum is rounded once, at the end, so it does not
// depend on the order in which MPI combines the ranks.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "kernels/backend.hpp"
#include "runtime/agreement.hpp"
#include "runtime/requests.hpp"

namespace kinplace::detail {

/// What some ranks add to a total. Merging is exact, so all ranks end with the same one.
struct Contribution {
  /// Adds the elements of `x`, or their products with those of `y`, as closely as one fast pass on
  /// the CPU tells.
  void estimate(const Device& cpu, MatrixView<const double> x,
                const std::optional<MatrixView<const double>>& y);
  void add_exactly(const Device& device, MatrixView<const double> x);
  void add_products(MatrixView<const double> x, MatrixView<const double> y);

  /// `op` is min or max.
  void offer(Op op, double value, EntityId entity);
  [[nodiscard]] Extremum extremum(Op op) const;

  void merge(const Contribution& other);

  Agreement agreement;
  LongDot sum;
  double error_bound = 0;  ///< The greatest of any rank's Estimate.
  Index count = 0;         ///< Of the terms that were estimated or added exactly.
  /// Of the best offer. Lower is better, in the first and then in the second.
  std::optional<std::array<std::int64_t, 2>> best;
};
static_assert(std::is_trivially_copyable_v<Contribution>, "it travels as bytes");

/// MPI's datatype for a Contribution, and the operation that merges two of them.
struct ContributionType {
  ContributionType();
  ContributionType(const ContributionType&) = delete;
  ContributionType& operator=(const ContributionType&) = delete;
  ~ContributionType();

  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op merge = MPI_OP_NULL;
};

/// The total of each column of a matrix whose rows are spread over the ranks.
class ColumnTotals {
 public:
  /// `op` is sum, min or max.
  ColumnTotals(Op op, Index width);

  /// Adds rows of this rank, one after another.
  void add(std::span<const double> rows) { terms_.insert(terms_.end(), rows.begin(), rows.end()); }

  /// Collective. Writes the totals on `root`, or without a root on every rank.
  void reduce(MPI_Comm comm, std::optional<int> root, std::span<double> totals);

 private:
  Op op_;
  Index width_;
  std::vector<double> terms_;
  /// Accumulators are large, so wide rows pass through these a few columns at a time.
  std::vector<Contribution> columns_;
};

/// One number from all ranks, in a single reduction that also checks their arguments.
class ExactTotal {
 public:
  using Contribute = std::function<void(Contribution&)>;

  /// Collective, but waits for no rank.
  ExactTotal(MPI_Comm comm, std::string_view call, std::vector<Argument> arguments,
             const Contribute& contribute);

  /// Collective. Throws what any rank's `contribute` threw.
  const Contribution& finish();

  /// Collective. The sum or mean. Where estimates leave that in doubt, which takes values that
  /// cancel almost entirely or nearly tie, it makes a second round with `exactly`.
  [[nodiscard]] double finish_sum(Op op, const Contribute& exactly);

 private:
  MPI_Comm comm_;
  std::vector<Argument> arguments_;
  DeferredError error_;
  Contribution all_;
  ContributionType mpi_;
  Requests requests_;
};

}  // namespace kinplace::detail
