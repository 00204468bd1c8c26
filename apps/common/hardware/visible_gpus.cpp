#include "common/hardware/visible_gpus.hpp"

#include <algorithm>
#include <cstdlib>

#include <unistd.h>

#include "common/library.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {

VisibleGpus visible_gpus() {
  constexpr int most_devices = 64;
  VisibleGpus gpus;
  std::vector<std::string> labels;
  for (int number = 0; number < most_devices; ++number) {
    // This also fails for a device that the control group withholds.
    if (const std::string file = "/dev/nvidia" + std::to_string(number);
        ::access(file.c_str(), R_OK | W_OK) == 0) {
      gpus.devices += file;
      labels.push_back(std::to_string(labels.size()));
    }
  }
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  if (chosen == nullptr) {
    gpus.labels = labels.empty() ? std::nullopt : std::optional(labels);
    return gpus;
  }
  gpus.labels.emplace();
  // CUDA stops at the first entry that is no GPU, such as -1 or Slurm's NoDevFiles.
  for (const std::string_view label : split(chosen, ", ")) {
    if (!parse_whole_number(label) && !label.starts_with("GPU-") && !label.starts_with("MIG-")) {
      break;
    }
    gpus.labels->emplace_back(label);
  }
  return gpus;
}

}  // namespace kinplace::app
