#pragma once

#include <optional>
#include <vector>

#include <kinplace/runtime/sweep.hpp>

#include "distribution/card_rows.hpp"
#include "kernels/link_sums.hpp"
#include "sweeps/schedule.hpp"

namespace kinplace::detail {

/// The checked arguments of one sweep. For a sweep on the CPU they are in host memory, with
/// contiguous rows. For one on a GPU, what lies there stays there.
class SweepOperands {
 public:
  /// Throws ShapeError. `scratch` holds the rows, if the sweep cannot work in the field itself.
  SweepOperands(const Device& device, const Device& cpu, const SweepLinks& links,
                MatrixView<double> field, const SweepOptions& options,
                std::vector<double>& scratch);

  /// Returns a job that has the rows, matrices and scalars, and no targets.
  [[nodiscard]] const LinkSums& job() const { return job_; }

  /// Returns the GPU on which the sweep runs, or null. A caller's function needs the CPU.
  [[nodiscard]] ResidentKernels* card() const { return card_; }

  /// Copies the results to the field, unless they are there already, or waits for the GPU.
  void write_back() const;

 private:
  void take_rows(bool must_copy, std::vector<double>& scratch);
  void choose_matrices(const SweepLinks& links, const LinkMatrices& times);
  void take_matrices(const Factors& matrices, const Device& cpu);

  Device device_;
  MatrixView<double> field_;
  ResidentKernels* card_ = nullptr;
  std::optional<HostCopy> scalars_;
  std::optional<Buffer<double>> packed_matrices_;
  LinkSums job_;
};

}  // namespace kinplace::detail
