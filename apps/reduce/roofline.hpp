// The roofline model, which compares a reduction's rates with the most that its ranks can do.
#pragma once

#include <span>

#include <kinplace/runtime/roll_up.hpp>

#include "common/library.hpp"
#include "common/summary.hpp"
#include "runtime/communicator.hpp"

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

/// Counts this rank's work on rows of `width` values, total included. `times` may be null.
[[nodiscard]] RankWork count_work(const RollUp& result, Index width, const Matrices* times);

[[nodiscard]] Roofline judge_roofline(std::span<const RankWork> ranks);

/// Collective. Measures the peak rates of each rank's device, and returns the analysis on rank 0.
[[nodiscard]] Roofline measure_roofline(const Communicator& comm, const Device& device,
                                        RankWork work);

/// Adds the roofline's lines and the key `roofline`.
void add_roofline(Summary& summary, const Roofline& roofline, DeviceKind device);

}  // namespace kinplace::app
