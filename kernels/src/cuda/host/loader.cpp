#include "cuda/host/loader.hpp"

#include <system_error>

#include <dlfcn.h>

#include <kinplace/kernels/errors.hpp>

#include "cuda/host/gpu_backend.hpp"

namespace kinplace {
namespace detail::cuda {
namespace {

namespace fs = std::filesystem;

/// Never closed: CUDA keeps threads and exit handlers, and exceptions may outlive their Gpu.
void* load(const char* library) {
  return dlopen(library, RTLD_NOW | RTLD_LOCAL);
}

fs::path find_module(const std::vector<fs::path>& candidates) {
  std::string tried;
  for (const fs::path& path : candidates) {
    if (std::error_code unreadable; fs::exists(path, unreadable)) {
      return path;
    }
    tried += (tried.empty() ? "" : ", ") + path.string();
  }
  throw DeviceError("Kinplace's CUDA module was not found; it is at none of " + tried +
                    "; build or install Kinplace again, or use the CPU");
}

}  // namespace

Libraries default_libraries() {
  Libraries libraries;
#ifdef KINPLACE_CUDA_MODULE
  std::error_code unknown;
  const fs::path programs = fs::read_symlink("/proc/self/exe", unknown).parent_path();
  if (!unknown) {
    libraries.modules = {programs / KINPLACE_CUDA_MODULE,
                         programs.parent_path() / KINPLACE_LIBRARY_DIR / KINPLACE_CUDA_MODULE};
  }
  libraries.modules.push_back(fs::path(KINPLACE_BUILD_LIBRARY_DIR) / KINPLACE_CUDA_MODULE);
  libraries.modules.push_back(fs::path(KINPLACE_INSTALL_LIBRARY_DIR) / KINPLACE_CUDA_MODULE);
#endif
  return libraries;
}

std::unique_ptr<Gpu> open_gpu(int ordinal, const Libraries& libraries) {
  if (libraries.modules.empty()) {
    throw DeviceError(
        "Kinplace was built without CUDA; install the CUDA toolkit and configure again with "
        "-DKINPLACE_CUDA=ON, or use the CPU");
  }
  if (load(libraries.driver.c_str()) == nullptr) {
    throw DeviceError("no NVIDIA driver was found; run on a host with a GPU and " +
                      libraries.driver + ", or use the CPU");
  }
  void* module = load(find_module(libraries.modules).c_str());
  void* entry = module == nullptr ? nullptr : dlsym(module, "kinplace_open_gpu");
  if (entry == nullptr) {
    throw DeviceError("Kinplace's CUDA module could not be loaded; " + std::string(dlerror()) +
                      "; put the CUDA toolkit's libraries on LD_LIBRARY_PATH, or use the CPU");
  }
  return std::unique_ptr<Gpu>(reinterpret_cast<decltype(&kinplace_open_gpu)>(entry)(ordinal));
}

}  // namespace detail::cuda

Device Device::cuda(int ordinal) {
  return detail::cuda::checked_device(detail::cuda::open_gpu(ordinal));
}

}  // namespace kinplace
