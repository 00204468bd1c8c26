#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "common/library.hpp"
#include "common/summary.hpp"
#include "probe/results.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Collective. Measures all ranks at once. Only rank 0 gets the ranks and findings. `open_gpu` gets
/// the rank's index on its host, and throws DeviceError if there is no GPU. Throws InputError,
/// OutputError or DeviceError.
Probe probe_ranks(MPI_Comm users_comm, const ProbeOptions& options,
                  const std::function<Device(int ordinal)>& open_gpu = Device::cuda);

/// Collective. Pairs off the ranks of each `group`, and times ping-pong on all pairs at once, for
/// `window` seconds per message size. Returns nullopt on a rank that is alone in its group.
[[nodiscard]] std::optional<LinkRates> measure_link(const Communicator& comm, int group,
                                                    double window);

/// Collective. Returns the results of all ranks on rank 0, in rank order.
[[nodiscard]] std::vector<ProbedRank> gather_ranks(const Communicator& comm, const ProbedRank& own);

/// The factor by which bandwidth is noisier than arithmetic, since everything on a host, other
/// virtual machines included, shares its memory.
inline constexpr double bandwidth_noise = 1.25;

/// Each rank's bandwidth and GEMM rate on a device, which together determine its speed.
struct DeviceRates {
  std::vector<double> bytes{};  ///< The rate of STREAM's triad, or of copies to the GPU.
  std::vector<double> operations{};
};

/// Returns each rank's `rate`, averaged over ranks with the same CPUs and thread count, since those
/// differ only by how the system schedules them.
[[nodiscard]] std::vector<double> pooled_rates(std::span<const ProbedRank> ranks,
                                               double CpuRates::* rate);

[[nodiscard]] DeviceRates device_rates(std::span<const ProbedRank> ranks, DeviceKind device);

/// Returns each rank's speed: the geometric mean of its bandwidth and GEMM rate, relative to the
/// typical rank. Bandwidth counts only where it departs from the GEMM rate by more than
/// bandwidth_noise. Ranks within noise of each other get the same speed, and typical ones get 1.
[[nodiscard]] std::vector<double> relative_speeds(std::span<const ProbedRank> ranks,
                                                  DeviceKind device);

/// Returns at most one finding of each kind. Slow nodes are judged by their rates on `device`.
[[nodiscard]] std::vector<ProbeFinding> findings_in(std::span<const ProbedRank> ranks,
                                                    DeviceKind device);

/// Writes a machine CSV with a node for each rank. Throws InputError or OutputError.
void write_machine_file(const std::filesystem::path& path, std::span<const ProbedRank> ranks);

/// Returns tables with a row per rank, and the keys `ranks`, `device`, `by_rank` and `findings`.
[[nodiscard]] Summary summarise_probe(const Probe& probe);

}  // namespace kinplace::app
