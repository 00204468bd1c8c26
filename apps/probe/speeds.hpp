#pragma once

#include <span>
#include <vector>

#include "probe/results.hpp"

namespace kinplace::app {

/// A rate of bytes is less steady than one of operations by this factor, since all that runs on a
/// host, in other virtual machines too, shares its memory.
inline constexpr double bandwidth_noise = 1.25;

/// By rank, the two rates that set the pace on a device.
struct Paces {
  std::vector<double> bytes{};  ///< STREAM's triad, or the copy to the GPU.
  std::vector<double> operations{};
};

/// `rate` of each rank. Ranks with as many threads on the same processors differ only by the
/// system's whims, so they get their mean.
[[nodiscard]] std::vector<double> pooled_rates(std::span<const ProbedRank> ranks,
                                               double CpuRates::* rate);

[[nodiscard]] Paces paces_of(std::span<const ProbedRank> ranks, DeviceKind device);

/// For each rank, the geometric mean of its two rates, over that of the typical rank. Bytes count
/// as far as they depart from operations by more than their noise. Ranks within noise of the
/// typical one get just 1, and the faster and the slower ones are levelled likewise.
[[nodiscard]] std::vector<double> relative_speeds(std::span<const ProbedRank> ranks,
                                                  DeviceKind device);

}  // namespace kinplace::app
