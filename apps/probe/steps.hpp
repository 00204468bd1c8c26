// The steps of a probe: measure the ranks, gather and judge their rates, and report them.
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

/// Collective. Loads all ranks at once, as docs/running.md describes. Only rank 0 gets ranks and
/// findings. `open_gpu` is given the rank's place on its host, and throws DeviceError if there is
/// no GPU. Throws InputError, OutputError or DeviceError.
Probe probe_ranks(MPI_Comm users_comm, const ProbeOptions& options,
                  const std::function<Device(int ordinal)>& open_gpu = Device::cuda);

/// Collective. Ranks with the same `group` pair off, and all pairs play ping-pong at once, for
/// `window` seconds with each size of message. A rank that is alone in its group gets nothing.
[[nodiscard]] std::optional<LinkRates> measure_link(const Communicator& comm, int group,
                                                    double window);

/// Collective. Rank 0 gets those of all ranks, in their order.
[[nodiscard]] std::vector<ProbedRank> gather_ranks(const Communicator& comm, const ProbedRank& own);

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

/// At most one of each kind, by the rules of docs/running.md. Slow nodes are slow on `device`.
[[nodiscard]] std::vector<ProbeFinding> findings_in(std::span<const ProbedRank> ranks,
                                                    DeviceKind device);

/// Writes a machine CSV with a node for each rank, named as the slots of a hostfile are. Throws
/// InputError or OutputError.
void write_machine_file(const std::filesystem::path& path, std::span<const ProbedRank> ranks);

/// Tables with a row for each rank, and the keys `ranks`, `device`, `by_rank` and `findings`.
[[nodiscard]] Summary summarise_probe(const Probe& probe);

}  // namespace kinplace::app
