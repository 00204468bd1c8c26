#include "cuda/host/loader.hpp"

#include <span>
#include <system_error>

#include <dlfcn.h>

#include <kinplace/kernels/errors.hpp>

#include "cuda/host/gpu_backend.hpp"
#include "kernels/gpu_rating.hpp"

namespace kinplace {
namespace detail::cuda {
namespace {

namespace fs = std::filesystem;

/// Loads a library and never unloads it, because CUDA keeps threads and exit handlers, and
/// exceptions may outlive their Gpu.
void* load(const char* library) {
  return dlopen(library, RTLD_NOW | RTLD_LOCAL);
}

/// Returns the folders that the dynamic linker searches for the binary that holds this code:
/// LD_LIBRARY_PATH, its run path, and the system's folders.
std::vector<fs::path> library_folders() {
  Dl_info symbol;
  void* self = nullptr;
  Dl_serinfo sizes;
  if (dladdr1(reinterpret_cast<void*>(&load), &symbol, &self, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0) {
    return {};
  }
  std::vector<Dl_serinfo> list(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(self, RTLD_DI_SERINFO, list.data()) != 0) {
    return {};
  }
  std::vector<fs::path> folders;
  for (const Dl_serpath& entry : std::span(&list[0].dls_serpath[0], sizes.dls_cnt)) {
    if (const fs::path folder = entry.dls_name; folder.is_absolute()) {
      folders.push_back(folder);
    }
  }
  return folders;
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
                    "; put its folder on LD_LIBRARY_PATH, or use the CPU");
}

void* entry_point(const char* name, const Libraries& libraries) {
  if (load(libraries.driver.c_str()) == nullptr) {
    throw DeviceError("no NVIDIA driver was found; run on a host with a GPU and " +
                      libraries.driver + ", or use the CPU");
  }
  void* module = load(find_module(libraries.modules).c_str());
  void* entry = module == nullptr ? nullptr : dlsym(module, name);
  if (entry == nullptr) {
    throw DeviceError("Kinplace's CUDA module could not be loaded; " + std::string(dlerror()) +
                      "; put the CUDA toolkit's libraries on LD_LIBRARY_PATH, or use the CPU");
  }
  return entry;
}

}  // namespace

Libraries default_libraries() {
  Libraries libraries;
  std::error_code unknown;
  const fs::path programs = fs::read_symlink("/proc/self/exe", unknown).parent_path();
  if (!unknown) {
    libraries.modules = {programs / KINPLACE_CUDA_MODULE,
                         programs.parent_path() / KINPLACE_LIBRARY_DIR / KINPLACE_CUDA_MODULE};
  }
  for (const fs::path& folder : library_folders()) {
    libraries.modules.push_back(folder / KINPLACE_CUDA_MODULE);
  }
  return libraries;
}

std::unique_ptr<Gpu> open_gpu(int ordinal, const Libraries& libraries) {
  void* entry = entry_point("kinplace_open_gpu", libraries);
  return std::unique_ptr<Gpu>(reinterpret_cast<decltype(&kinplace_open_gpu)>(entry)(ordinal));
}

}  // namespace detail::cuda

detail::GpuRating detail::rate_gpu(int ordinal) {
  void* entry = cuda::entry_point("kinplace_describe_gpu", cuda::default_libraries());
  GpuRating rating;
  reinterpret_cast<decltype(&kinplace_describe_gpu)>(entry)(ordinal, rating);
  return rating;
}

Device Device::cuda(int ordinal) {
  return detail::cuda::checked_device(detail::cuda::open_gpu(ordinal));
}

}  // namespace kinplace
