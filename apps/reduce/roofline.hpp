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

/// A reduction's work, compared with its ranks' peak rates.
struct Roofline {
  /// The bytes moved and the operations done by all ranks together.
  double bytes = 0;
  double operations = 0;

  /// The slowest rank, meaning the one that computed longest.
  int rank = 0;
  /// The slowest rank's compute time divided by the mean of all ranks.
  double lag = 1;
  /// The slowest rank's peak bytes and operations a second, measured with all ranks busy.
  double memory_ceiling = 0;
  double arithmetic_ceiling = 0;
  /// The slowest rank's achieved rates, as fractions of its peak rates.
  double memory_share = 0;
  double arithmetic_share = 0;

  /// The fraction of the reduction's time that came after the slowest rank finished computing.
  double communication_share = 0;
  Bottleneck limit = Bottleneck::memory;
};

struct RankWork {
  double bytes = 0;
  double operations = 0;
  double compute_seconds = 0;
  double exchange_seconds = 0;
  double memory_ceiling = 0;
  double arithmetic_ceiling = 0;
};

/// Counts this rank's work on rows of `width` values, total included, given its own `report`.
[[nodiscard]] RankWork count_work(const PlannedShare& share, Over over, Index width,
                                  const std::optional<Factors>& times, const ReduceReport& report);

[[nodiscard]] Roofline judge_roofline(std::span<const RankWork> ranks);

/// Collective. Measures the peak rates of each rank's device, and calls rank 0's `on_roofline`.
void report_roofline(const PlannedShare& share, const ReduceFiles& files, RankWork work);

/// Adds the roofline's lines and the key `roofline`.
void add_roofline(Summary& summary, const Roofline& roofline, DeviceKind device);

}  // namespace kinplace::app
