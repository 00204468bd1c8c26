// Rates under a steady load. The best of a few short runs would hide a competing process, which
// takes its turns at a core between them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/library.hpp"
#include "kernels/workers.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

struct Microbenchmark {
  /// Does a few milliseconds of work, and returns its bytes or operations. Where there is no step,
  /// the rank rests while the others work.
  std::function<double(int thread)> step{};
  Workers workers{};
};

struct Sustained {
  double rate = 0;
  /// The processor time that the process got, in cores.
  double cores = 0;
  double rate_per_core = 0;
};

/// Collective. All ranks run each of their benchmarks at once, for `window` seconds. The benchmarks
/// take turns for some rounds, so that a brief disturbance spoils no median.
[[nodiscard]] std::vector<Sustained> sustain(const Communicator& comm,
                                             std::span<const Microbenchmark> benchmarks, int rounds,
                                             double window);

/// Of an even count, the higher of the two in the middle. There is at least one value.
[[nodiscard]] double upper_median(std::vector<double> values);

}  // namespace kinplace::app
