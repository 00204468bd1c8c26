// Measures what the ranks of a job can do. Rates are in bytes or operations on doubles a second.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mpi.h>

#include <kinplace/kernels/device.hpp>

namespace kinplace::app {

/// A rank's threads, all together.
struct CpuRates {
  double copy = 0;  ///< STREAM's, which count the bytes that are read and written.
  double triad = 0;
  double peak = 0;  ///< Multiply-adds in registers.
  double gemm = 0;  ///< The reproducible product.
  double blas = 0;  ///< The vendor's.
  /// The part of the time for which the system let the threads run.
  double time_share = 1;
  /// `blas` over `peak` for the same processor time, which other processes do not disturb.
  double blas_share = 1;
};

struct GpuRates {
  double to_device = 0;  ///< From pinned memory.
  double from_device = 0;
  double gemm = 0;
  double blas = 0;
};

/// Messages to and from another rank, one way.
struct LinkRates {
  int peer = 0;
  double latency = 0;  ///< Seconds.
  double bandwidth = 0;
};

struct ProbedRank {
  /// Bytes that a terminal would not show are written as \xNN.
  std::string host{};
  /// The lowest rank that shares memory with this one.
  int first_on_host = 0;
  /// The processors that it may run on, and for each the lowest one on the same core.
  std::vector<int> cpus{};
  std::vector<int> cores{};
  int threads = 1;
  /// Its part of the host's memory, or of a tighter limit.
  std::int64_t memory = 0;
  std::string blas_name{};
  CpuRates cpu{};

  /// Empty where it has no GPU that works.
  std::string gpu_model{};
  /// What was free on it.
  std::int64_t gpu_memory = 0;
  std::optional<GpuRates> gpu{};

  std::optional<LinkRates> within_host{};
  std::optional<LinkRates> between_hosts{};

  /// Beside the typical rank's 1. Ranks that differ by no more than noise have the same.
  double speed = 1;
};

/// Something that holds ranks back.
struct ProbeFinding {
  /// "slow_node", "shared_cores", "busy_cores" or "slow_blas".
  std::string kind{};
  std::vector<int> ranks{};
  /// For people: the worst case, and what to do.
  std::string message{};
};

struct Probe {
  /// The device that the speeds follow.
  DeviceKind device = DeviceKind::cpu;
  /// Why the first rank with no GPU has none.
  std::string gpu_remark{};
  std::vector<ProbedRank> ranks{};
  std::vector<ProbeFinding> findings{};
};

struct ProbeOptions {
  /// The device that the speeds follow. By default GPUs, if every rank has one.
  std::optional<DeviceKind> device{};
  /// As for rank_device.
  int threads = 0;
  /// About how long the CPUs are loaded. GPUs and links take less again.
  double seconds = 2.5;
  /// Receives the machine CSV, whole or not at all. Only rank 0's counts.
  std::optional<std::filesystem::path> output{};
  /// Called as each step begins, with "gpu", "cpu", "links" or "write".
  std::function<void(std::string_view step)> on_step{};
};

}  // namespace kinplace::app
