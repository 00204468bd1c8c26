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

/// The contribution of one or more ranks to a total. Merging is exact, so its order is irrelevant.
struct Contribution {
  /// Adds an estimate of the sum of `x`, or of its dot product with `y`, from one fast pass on the
  /// CPU, and records the error bound.
  void estimate(const Device& cpu, MatrixView<const double> x,
                const std::optional<MatrixView<const double>>& y);
  void add_exactly(const Device& device, MatrixView<const double> x);
  void add_products(MatrixView<const double> x, MatrixView<const double> y);

  /// Offers a candidate for the minimum or maximum. `op` is min or max.
  void offer(Op op, double value, EntityId entity);
  [[nodiscard]] Extremum extremum(Op op) const;

  void merge(const Contribution& other);

  Agreement agreement;
  LongDot sum;
  double error_bound = 0;  ///< The greatest error bound of any rank's estimate.
  Index count = 0;         ///< The number of terms, which a mean is divided by.
  /// The best candidate's sort key and entity id. The lexicographically least pair wins.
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

  /// Adds rows from this rank, given in row-major order.
  void add(std::span<const double> rows) { terms_.insert(terms_.end(), rows.begin(), rows.end()); }

  /// Collective. Writes the totals on `root`, or without a root on every rank.
  void reduce(MPI_Comm comm, std::optional<int> root, std::span<double> totals);

 private:
  Op op_;
  Index width_;
  std::vector<double> terms_;
  /// Accumulators are large, so wide rows are reduced in batches of columns that reuse these.
  std::vector<Contribution> columns_;
};

/// Computes one number from all ranks, in a single reduction that also checks their arguments.
class ExactTotal {
 public:
  using Contribute = std::function<void(Contribution&)>;

  /// Collective. Starts the reduction without waiting for any rank.
  ExactTotal(MPI_Comm comm, std::string_view call, std::vector<Argument> arguments,
             const Contribute& contribute);

  /// Collective. Returns the merged contributions, or throws what any rank's `contribute` threw.
  const Contribution& finish();

  /// Collective. Returns the sum or mean. If the error bound leaves its rounding uncertain, as when
  /// values cancel almost entirely or nearly tie, it runs a second reduction with `exactly`.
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
