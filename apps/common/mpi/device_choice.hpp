#pragma once

#include <optional>
#include <string>

#include <kinplace/kernels/device.hpp>

#include "common/command_line.hpp"

namespace kinplace::app {

struct DeviceChoice {
  Device device;
  std::string remark{};

  /// "cpu" or "cuda".
  [[nodiscard]] const char* name() const;
  /// For a summary: what it is, and why it was chosen.
  [[nodiscard]] std::string description() const;
};

/// Collective. Without a `kind`, it is a GPU if every rank has one.
[[nodiscard]] DeviceChoice choose_device(std::optional<DeviceKind> kind, int threads);

/// Adds --device, whose value stays absent for auto.
void add_device_flag(
    Subcommand& command, std::optional<DeviceKind>& device,
    const std::string& help = "Where to compute (default auto: a GPU if every rank has one)");

/// Adds --threads, for a command that loads the ranks and makes no plan.
void add_threads_flag(Subcommand& command, int& threads);

}  // namespace kinplace::app
