#pragma once

#include <optional>

#include "jobs/processes/launch.hpp"

namespace kinplace::app {

/// The time that a run has left, and how long its jobs are likely to take.
class WallTime {
 public:
  /// `limit` is in seconds on `clock`, or 0 for none. If it is absent, the end of the Slurm
  /// allocation counts, if there is one.
  WallTime(std::optional<double> limit, Stopwatch clock, bool are_weights_seconds);

  /// Notes how long a job took that succeeded. Its weight is divided by its node's speed.
  void learn(double weight, double seconds);
  /// Tells whether a job of this weight is likely to finish in time.
  [[nodiscard]] bool allows(double weight) const;
  /// Returns the seconds until running jobs must be ended, if ever. Slurm ends them itself, and may
  /// have extended the allocation meanwhile.
  [[nodiscard]] std::optional<double> until_cutoff() const;

 private:
  Stopwatch clock_;
  double end_;
  bool ends_jobs_;
  bool are_weights_seconds_;
  double weight_done_ = 0;
  double seconds_taken_ = 0;
};

}  // namespace kinplace::app
