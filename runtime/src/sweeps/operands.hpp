#pragma once

#include <optional>
#include <vector>

#include <kinplace/runtime/sweep.hpp>

#include "distribution/staging.hpp"
#include "kernels/link_sums.hpp"
#include "sweeps/schedule.hpp"

namespace kinplace::detail {

/// The checked arguments of one sweep, in host memory and with contiguous rows.
class SweepOperands {
 public:
  /// Throws ShapeError. `scratch` holds the rows, if the sweep cannot work in the field itself.
  SweepOperands(const Device& device, const Device& cpu, const SweepLinks& links,
                MatrixView<double> field, const SweepOptions& options,
                std::vector<double>& scratch);

  /// Returns a job that has the rows, matrices and scalars, and no targets.
  [[nodiscard]] const LinkSums& job() const { return job_; }

  /// Copies the results to the field, unless they are there already.
  void write_back() const;

 private:
  void take_rows(bool must_copy, std::vector<double>& scratch);
  void choose_matrices(const SweepLinks& links, const LinkMatrices& times);
  void take_matrices(const Factors& matrices, const Device& cpu);

  Device device_;
  MatrixView<double> field_;
  std::optional<HostCopy> scalars_;
  std::optional<Buffer<double>> packed_matrices_;
  LinkSums job_;
};

}  // namespace kinplace::detail
