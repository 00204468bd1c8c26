#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kinplace::app {

/// The NVIDIA GPUs that this process may use, as far as that shows without loading the driver.
struct VisibleGpus {
  /// The device files that it may open. On one host, equal files give each label one meaning.
  std::string devices{};
  /// The GPUs as CUDA_VISIBLE_DEVICES names them. If that is unset they are the devices, numbered
  /// from 0, and with no devices either nothing is known.
  std::optional<std::vector<std::string>> labels{};
};

[[nodiscard]] VisibleGpus visible_gpus();

}  // namespace kinplace::app
