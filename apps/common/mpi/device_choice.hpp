#pragma once

#include <optional>
#include <string>

#include <kinplace/kernels/device.hpp>

#include "common/command_line.hpp"

namespace kinplace::app {

struct DeviceChoice {
  Device device;
  std::string remark{};

  [[nodiscard]] const char* name() const;
  /// Returns a line for the summary that names the device and says why it was chosen.
  [[nodiscard]] std::string description() const;
};

/// Collective. Opens a device of `kind`, or by default a GPU if every rank has one, else the CPU.
[[nodiscard]] DeviceChoice choose_device(std::optional<DeviceKind> kind, int threads);

/// Adds --device. Its value `auto` leaves `device` empty.
void add_device_flag(
    Subcommand& command, std::optional<DeviceKind>& device,
    const std::string& help = "Where to compute (default auto: a GPU if every rank has one)");

/// Adds --threads, for a command that computes on the ranks but makes no plan.
void add_threads_flag(Subcommand& command, int& threads);

}  // namespace kinplace::app
