#include "common/mpi/device_choice.hpp"

#include <string_view>

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

namespace kinplace::app {

const char* DeviceChoice::name() const {
  return device.kind() == DeviceKind::cuda ? "cuda" : "cpu";
}

std::string DeviceChoice::description() const {
  return fmt::format("{} ({}){}", name(), device.description(), remark);
}

DeviceChoice choose_device(std::optional<DeviceKind> kind, int threads) {
  if (kind == DeviceKind::cpu) {
    return {rank_device(MPI_COMM_WORLD, DeviceKind::cpu, threads)};
  }
  try {
    return {rank_device(MPI_COMM_WORLD, DeviceKind::cuda), kind ? "" : "; chosen by auto"};
  } catch (const DeviceError& error) {
    if (kind) {
      throw InputError(fmt::format("--device cuda: {}", error.what()));
    }
    // The cause comes first in the message; what follows is advice for those who asked for a GPU.
    const std::string_view message = error.what();
    return {rank_device(MPI_COMM_WORLD, DeviceKind::cpu, threads),
            fmt::format("; chosen by auto: {}", message.substr(0, message.find(';')))};
  }
}

void add_device_flag(Subcommand& command, std::optional<DeviceKind>& device,
                     const std::string& help) {
  command.add_choice("--device", device,
                     {{"auto", std::nullopt}, {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}},
                     help);
}

void add_threads_flag(Subcommand& command, int& threads) {
  command.add_number("--threads", "N", threads, 0, "a whole number, or 0 for the rank's cores",
                     "Threads of each rank (default 0: its part of its cores)");
}

}  // namespace kinplace::app
