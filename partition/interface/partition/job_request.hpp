#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace kinplace::detail {

/// What a job holds on one host while it runs, or what a host has.
struct Resources {
  /// The logical CPUs. A job with 0 gets an even share of its host's.
  int cpus = 0;
  std::int64_t memory = 0;
  int gpus = 0;

  auto operator<=>(const Resources&) const = default;

  [[nodiscard]] bool fits_in(const Resources& room) const {
    return cpus <= room.cpus && memory <= room.memory && gpus <= room.gpus;
  }
  /// Returns the larger amount of each resource.
  [[nodiscard]] Resources at_least(const Resources& other) const {
    return {std::max(cpus, other.cpus), std::max(memory, other.memory), std::max(gpus, other.gpus)};
  }
};

/// The most cores or GPUs that a job may ask for.
inline constexpr int max_requested_count = 1'000'000;

/// What a job's own row or submit description asks for.
struct JobRequest {
  Resources resources{};
  /// The seconds after which an attempt is ended, or 0 if the job sets no limit.
  double timeout = 0;
};

}  // namespace kinplace::detail
