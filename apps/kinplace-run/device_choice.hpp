#pragma once

#include <optional>
#include <string>

#include <kinplace/kernels/device.hpp>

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

}  // namespace kinplace::app
