// The roofline model, which compares a reduction's rates with the most that its ranks can do.
#pragma once

#include <optional>
#include <span>

#include <kinplace/kernels/device.hpp>

#include "common/summary.hpp"
#include "reduce/planned_share.hpp"
#include "reduce/reduce_files.hpp"

namespace kinplace::app {

enum class Bottleneck { memory, arithmetic, communication };

/// A reduction's work beside what its ranks can do. docs/running.md says what is counted.
struct Roofline {
  /// Of all ranks.
  double bytes = 0;
  double operations = 0;

  /// The rank that computed for longest, which the rest describes.
  int rank = 0;
  /// Its time over the mean of all ranks.
  double lag = 1;
  /// In bytes and operations a second, measured with all ranks loaded.
  double memory_ceiling = 0;
  double arithmetic_ceiling = 0;
  /// Its rates over those ceilings.
  double memory_share = 0;
  double arithmetic_share = 0;

  /// The part of the whole reduction's time that came after that rank had computed.
  double communication_share = 0;
  Bottleneck limit = Bottleneck::memory;
};

/// One rank's part of a reduction.
struct RankWork {
  double bytes = 0;
  double operations = 0;
  double compute_seconds = 0;
  double exchange_seconds = 0;
  double memory_ceiling = 0;
  double arithmetic_ceiling = 0;
};

/// What this rank did in a reduction with a total, for rows of `width` values. `report` is its own.
[[nodiscard]] RankWork count_work(const PlannedShare& share, Over over, Index width,
                                  const std::optional<Factors>& times, const ReduceReport& report);

[[nodiscard]] Roofline judge_roofline(std::span<const RankWork> ranks);

/// Collective. Measures the ceilings of each rank's device, and calls rank 0's `on_roofline`.
void report_roofline(const PlannedShare& share, const ReduceFiles& files, RankWork work);

/// The lines of the verdict, and the key `roofline`.
void add_roofline(Summary& summary, const Roofline& roofline, DeviceKind device);

}  // namespace kinplace::app
