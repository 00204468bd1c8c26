// The CUDA runtime and cuBLAS are slow to load and may be missing, so only a module links them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cuda/gpu.hpp"

namespace kinplace::detail::cuda {

struct Libraries {
  std::string driver = "libcuda.so.1";
  /// The paths to try for the module, in order.
  std::vector<std::filesystem::path> modules{};
};

/// Returns this build's search paths: beside the running program, and on its library path.
[[nodiscard]] Libraries default_libraries();

/// Loads the module if there is a driver, and opens the GPU numbered `ordinal` modulo the visible
/// ones. Throws DeviceError with the reason and what to do.
[[nodiscard]] std::unique_ptr<Gpu> open_gpu(int ordinal,
                                            const Libraries& libraries = default_libraries());

}  // namespace kinplace::detail::cuda
