// The probe's options and results. Rates are in bytes or double-precision operations a second.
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

/// The combined rates of all of a rank's threads.
struct CpuRates {
  double copy = 0;  ///< STREAM's copy and triad, counting the bytes read and written.
  double triad = 0;
  double peak = 0;  ///< The rate of multiply-adds on registers.
  double gemm = 0;  ///< The rate of Kinplace's reproducible GEMM.
  double blas = 0;  ///< The rate of the BLAS's GEMM.
  /// The fraction of the wall time for which the system let the threads run.
  double time_share = 1;
  /// The ratio of `blas` to `peak` per second of CPU time, so other processes do not affect it.
  double blas_share = 1;
};

struct GpuRates {
  double to_device = 0;  ///< The rate of copies from pinned host memory.
  double from_device = 0;
  double gemm = 0;
  double blas = 0;
};

/// The one-way latency and bandwidth of messages to another rank.
struct LinkRates {
  int peer = 0;
  double latency = 0;  ///< The latency in seconds.
  double bandwidth = 0;
};

struct ProbedRank {
  /// The host's name, with unprintable bytes written as \xNN.
  std::string host{};
  /// The lowest rank that shares memory with this one.
  int first_on_host = 0;
  /// The logical CPUs that the rank may run on, and for each the lowest CPU on the same core.
  std::vector<int> cpus{};
  std::vector<int> cores{};
  int threads = 1;
  /// The rank's share, in bytes, of the host's memory or of a tighter limit.
  std::int64_t memory = 0;
  std::string blas_name{};
  CpuRates cpu{};

  /// The GPU's name, or empty if the rank has no working GPU.
  std::string gpu_model{};
  /// Text that is equal for the ranks of a host that share a GPU.
  std::string gpu_key{};
  /// The bytes that were free on the GPU.
  std::int64_t gpu_memory = 0;
  std::optional<GpuRates> gpu{};

  std::optional<LinkRates> within_host{};
  std::optional<LinkRates> between_hosts{};

  /// The speed relative to the typical rank. Ranks that differ only by noise get the same value.
  double speed = 1;
};

/// A problem that slows some ranks down.
struct ProbeFinding {
  /// The kind of problem: "slow_node", "shared_cores", "busy_cores" or "slow_blas".
  std::string kind{};
  std::vector<int> ranks{};
  /// A message for the user that describes the worst case and what to do.
  std::string message{};
};

struct Probe {
  /// The device whose rates determine the speeds.
  DeviceKind device = DeviceKind::cpu;
  /// The error of the first rank that has no GPU, or empty if all have one.
  std::string gpu_remark{};
  std::vector<ProbedRank> ranks{};
  std::vector<ProbeFinding> findings{};
};

struct ProbeOptions {
  /// The device whose rates determine the speeds. The default is GPUs, if every rank has one.
  std::optional<DeviceKind> device{};
  /// The threads of each rank, or 0 for a fair share of its cores.
  int threads = 0;
  /// The approximate time for measuring the CPUs. The GPUs and links each add less than that.
  double seconds = 2.5;
  /// The machine CSV to write. Only rank 0's value is used.
  std::optional<std::filesystem::path> output{};
  /// A callback for the start of each step: "gpu", "cpu", "links" or "write".
  std::function<void(std::string_view step)> on_step{};
};

}  // namespace kinplace::app
