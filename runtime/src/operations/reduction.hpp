#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"
#include "kernels/backend.hpp"
#include "operations/exact_total.hpp"

namespace kinplace::detail {

/// The state that reduce_to_parents and reduce_subtrees share: one rank's checked arguments, and
/// the total over all entities.
struct Reduction {
  /// Collective. Throws ShapeError.
  Reduction(std::string_view call, std::shared_ptr<DistributionData> distribution,
            MatrixView<const double> values, MatrixView<double> result, Op operation,
            const ReduceOptions& options);

  [[nodiscard]] bool has_matrix_per_family() const {
    return rows.times && !rows.times->is_shared();
  }

  /// Collective. Copies the result back, throws any rank's error, and puts the total in the report.
  void finish(DeferredError& error);

  std::shared_ptr<DistributionData> data;
  Device device;
  SegmentRows rows;
  Op op;
  std::optional<HostCopy> out;
  std::optional<ColumnTotals> total;  ///< Set only if the caller asked for the total.
  ReduceReport report;
};

/// Throws ShapeError unless `op` is one of the enumerators.
void require_known(Op op);

}  // namespace kinplace::detail
