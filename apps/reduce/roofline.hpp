#pragma once

#include <optional>
#include <span>

#include "reduce/planned_share.hpp"
#include "reduce/reduce_files.hpp"

namespace kinplace::app {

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

}  // namespace kinplace::app
