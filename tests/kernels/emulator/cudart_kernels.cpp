// The CUDA runtime's calls that register and launch kernels. A program registers the "fat binary"
// that nvcc put into it, and the newest PTX in that which the card can run is what is emulated.
#include <cstring>
#include <optional>

#include "kernels/emulator/kernel.hpp"
#include "kernels/emulator/settings.hpp"
#include "kernels/emulator/streams.hpp"

namespace kinplace::emulator {
namespace {

/// These two are laid out as in the toolkit's fatbinary_section.h, and at the start of its data.
struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t bytes;
};

struct FatWrapper {
  int magic;
  int version;
  const FatHeader* header;
};

struct Module {
  std::string_view ptx{};
  int architecture = 0;
};

struct Function {
  const Module* module = nullptr;
  std::string name{};
  std::optional<Kernel> kernel{};
};

Module newest_module(const FatHeader& header) {
  constexpr std::string_view target = "\n.target sm_";
  const std::string_view all(reinterpret_cast<const char*>(&header),
                             header.header_bytes + header.bytes);
  Module newest;
  for (std::size_t at = 0; (at = all.find(target, at)) != std::string_view::npos;) {
    at += target.size();
    const auto found = static_cast<int>(std::strtol(&all[at], nullptr, 10));
    if (found > newest.architecture && found <= architecture()) {
      newest = {all.substr(at, all.find('\0', at) - at), found};
    }
  }
  return newest;
}

std::map<const void*, Function>& functions() {
  static auto* const by_host_address = new std::map<const void*, Function>;
  return *by_host_address;
}

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the compiler initialises it.
constinit thread_local Configuration pushed;

constexpr int resident_blocks = 2;

cudaError_t start(const void* entry, const Configuration& shape, void** arguments,
                  bool is_cooperative) {
  return serve([&] {
    const auto& [grid, block, shared_bytes, stream] = shape;
    Function& function = functions().at(entry);
    require(!function.module->ptx.empty(),
            "a kernel has no PTX for this card that is not compressed");
    require(grid.x > 0 && block.x > 0 && block.x <= 1024, "a launch has an invalid size");
    require(grid.y * grid.z * block.y * block.z == 1 && shared_bytes == 0,
            "the emulator has only one dimension, and no dynamic shared memory");
    require(!is_cooperative || static_cast<int>(grid.x) <= resident_blocks * multiprocessors(),
            "a cooperative launch has more blocks than the card holds at once");
    if (!function.kernel) {
      function.kernel = read_kernel(function.module->ptx, function.name);
    }
    Launch launch{&*function.kernel, grid.x, block.x, {}, is_cooperative};
    for (std::size_t i = 0; i < function.kernel->parameter_count; ++i) {
      const auto* bytes = static_cast<const std::byte*>(arguments[i]);
      launch.arguments.emplace_back(bytes, bytes + function.kernel->variables[i].size);
    }
    ++counts.launches;
    streams().add(stream, [launch = std::move(launch)] { run(launch); });
    return cudaSuccess;
  });
}

}  // namespace

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier): these names are NVIDIA's.
extern "C" {

void* __cudaRegisterFatBinary(const FatWrapper* binary) {
  return new Module(newest_module(*binary->header));
}
void __cudaRegisterFatBinaryEnd(Module*) {}
void __cudaUnregisterFatBinary(Module*) {}
void __cudaRegisterVar() {}

void __cudaRegisterFunction(const Module* module, const void* entry, char*, const char* name) {
  serve([&] { functions()[entry] = {module, name}; });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* entry) {
  *attributes = {};
  attributes->ptxVersion = serve([&] { return functions().at(entry).module->architecture; });
  return attributes->ptxVersion == 0 ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int,
                                                                   size_t, unsigned) {
  *blocks = resident_blocks;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return start(entry, {grid, block, shared_bytes, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* entry, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return start(entry, {grid, block, shared_bytes, stream}, arguments, true);
}

// nvcc turns kernel<<<...>>>(...) into these four calls.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t bytes, cudaStream_t stream) {
  pushed = {grid, block, bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* bytes,
                                       cudaStream_t* stream) {
  std::tie(*grid, *block, *bytes, *stream) =
      std::tie(pushed.grid, pushed.block, pushed.shared_bytes, pushed.stream);
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* entry) {
  *handle = entry;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
// NOLINTEND(readability-*,bugprone-reserved-identifier)

}  // namespace kinplace::emulator
