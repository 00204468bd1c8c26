#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"
#include "kernels/backend.hpp"
#include "operations/exact_total.hpp"

namespace kinplace::detail {

/// What the reductions over children and over subtrees share: the checked arguments of one call on
/// one rank, and its total.
struct Reduction {
  /// Collective. Throws ShapeError.
  Reduction(std::string_view call, std::shared_ptr<DistributionData> distribution,
            MatrixView<const double> values, MatrixView<double> result, Op operation,
            const ReduceOptions& options);

  [[nodiscard]] bool has_matrix_per_family() const {
    return rows.times && !rows.times->is_shared();
  }

  /// Collective. Hands the result over, throws any rank's error, and puts the total in the report.
  void finish(DeferredError& error);

  std::shared_ptr<DistributionData> data;
  Device device;
  SegmentRows rows;
  Op op;
  std::optional<HostCopy> out;
  std::optional<ColumnTotals> total;  ///< If it was asked for.
  ReduceReport report;
};

/// Throws ShapeError unless `op` is one of the enumerators.
void require_known(Op op);

}  // namespace kinplace::detail
