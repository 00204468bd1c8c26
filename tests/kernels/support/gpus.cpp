#include "kernels/support/gpus.hpp"

#include <cstdlib>

#include <dlfcn.h>

#include <kinplace/kernels/errors.hpp>

#include "cuda/host/gpu_backend.hpp"
#include "cuda/host/loader.hpp"
#include "kernels/support/watched_gpu.hpp"

namespace kinplace::test {

const std::string& cause_to_skip_gpu() {
  static const std::string cause = []() -> std::string {
    try {
      if (std::getenv("KINPLACE_REQUIRE_GPU") == nullptr) {
        (void)Device::cuda();
      }
      return "";
    } catch (const DeviceError& error) {
      // A card that fails its self-check must fail the tests too.
      const std::string text = error.what();
      return text.find("self-check") == std::string::npos ? text : "";
    }
  }();
  return cause;
}

std::optional<emulator::Counts> take_emulated_counts() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* take = driver == nullptr ? nullptr : dlsym(driver, "kinplace_take_emulated_counts");
  if (take == nullptr) {
    return std::nullopt;
  }
  emulator::Counts counts;
  reinterpret_cast<decltype(&kinplace_take_emulated_counts)>(take)(&counts);
  return counts;
}

#ifdef KINPLACE_HAS_CUDA
std::shared_ptr<WatchedGpu> watched_gpu(std::size_t capacity) {
  return std::make_shared<WatchedGpu>(detail::cuda::open_gpu(0), capacity);
}

Device device_on(const std::shared_ptr<WatchedGpu>& gpu) {
  return detail::cuda::checked_device(gpu);
}
#else
std::shared_ptr<WatchedGpu> watched_gpu(std::size_t /*capacity*/) {
  return nullptr;
}

Device device_on(const std::shared_ptr<WatchedGpu>& /*gpu*/) {
  return Device::cuda();  // which says that this build has no CUDA
}
#endif

}  // namespace kinplace::test
