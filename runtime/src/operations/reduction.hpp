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
            const ConstNumberField& field, const NumberField& callers_result, Op operation,
            const ReduceOptions& options);

  [[nodiscard]] bool has_matrix_per_family() const {
    return rows.times && !rows.times->is_shared();
  }

  /// If the operation is a mean, divides each row of a result on the host by its count of values.
  void divide_means(std::span<const Index> counts) const;

  /// Returns the rows to combine, on `card`, and adds them to the total. With a matrix for each
  /// family there is a row for each parent link. They last as long as this object.
  [[nodiscard]] ConstNumberField terms_on_card();

  /// Collective. Copies the result back, throws any rank's error, and puts the total in the report.
  void finish(DeferredError& error);

  std::shared_ptr<DistributionData> data;
  Device device;
  ConstNumberField values;  ///< The entities' rows, without those of the ghosts.
  SegmentRows rows;         ///< The same by family, with their matrices. Only doubles may be read.
  Op op;
  /// The GPU on which the values stay for the whole operation, if any. Otherwise `device` may still
  /// be a GPU, through which they are streamed.
  ResidentKernels* card = nullptr;
  /// Where to write, on `card` or else on the host. It is the caller's array, unless that lies
  /// elsewhere or an integer may overflow; then it is a copy that finish() passes on.
  NumberField result;
  std::optional<ColumnTotals> total;  ///< Set only if the caller asked for the total.
  ReduceReport report;

 private:
  void check_and_prepare(const ConstNumberField& field, bool with_total);
  [[nodiscard]] Index product_count() const;
  [[nodiscard]] bool keeps_products() const;

  NumberField out_;
  std::optional<RowBuffer> copy_;
  CardArray<double> products_;
};

/// Throws ShapeError unless `op` is one of the enumerators, and applies to numbers of `type`.
void require_known(Op op, NumberType type = NumberType::float64);

}  // namespace kinplace::detail
