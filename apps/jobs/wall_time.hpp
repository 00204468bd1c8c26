#pragma once

#include <map>
#include <optional>

#include "jobs/processes/launch.hpp"

namespace kinplace::app {

/// The time that a run has left, and how long its jobs are likely to take.
class WallTime {
 public:
  /// `limit` is in seconds on `clock`, or 0 for none. If it is absent, the end of the Slurm
  /// allocation counts, if there is one.
  WallTime(std::optional<double> limit, Stopwatch clock, bool are_weights_seconds);

  /// What tells how long a job will take.
  struct Work {
    /// The job's weight, divided by its node's speed.
    double weight = 0;
    /// Where all weights are equal, they say nothing about jobs of different kinds. A job is then
    /// compared only with those that have the same critical path, which this holds.
    std::optional<double> stage{};
  };

  /// Notes how long a job took that succeeded.
  void learn(const Work& work, double seconds);
  /// Tells whether a job is likely to finish in time.
  [[nodiscard]] bool allows(const Work& work) const;
  /// Returns the seconds until running jobs must be ended, if ever. Slurm ends them itself, and may
  /// have extended the allocation meanwhile.
  [[nodiscard]] std::optional<double> until_cutoff() const;

 private:
  struct Sample {
    int jobs = 0;
    double weight = 0;
    double seconds = 0;
  };

  Stopwatch clock_;
  double end_;
  bool ends_jobs_;
  bool are_weights_seconds_;
  std::map<std::optional<double>, Sample> by_stage_;
};

}  // namespace kinplace::app
