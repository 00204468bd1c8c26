// The CUDA runtime's calls that allocate, pin and copy memory.
#include <cstring>
#include <fstream>
#include <string>

#include "kernels/emulator/memory.hpp"
#include "kernels/emulator/streams.hpp"

namespace kinplace::emulator {
namespace {

bool is_writable(const void* memory) {
  std::ifstream maps("/proc/self/maps");
  Address first = 0;
  Address end = 0;
  char dash = 0;
  for (std::string rest; maps >> std::hex >> first >> dash >> end && std::getline(maps, rest);) {
    if (address_of(memory) < end) {
      return rest.starts_with(" rw");
    }
  }
  return false;
}

std::byte* reach(const void* first, std::size_t bytes, Use use) {
  return memory().at(address_of(first)).reach(address_of(first), bytes, use);
}

/// Copies at once. Either side may be pageable if `may_page` is set.
void copy(void* to, const void* from, std::size_t bytes, bool may_page) {
  const auto side = [&](const void* first, Use use) {
    if (may_page && !memory().is_device_address(address_of(first))) {
      return Region(Space::host, address_of(first), bytes).reach(address_of(first), bytes, use);
    }
    return reach(first, bytes, use);
  };
  if (bytes > 0) {
    const std::byte* source = side(from, Use::read);
    std::memcpy(side(to, Use::write), source, bytes);
  }
}

}  // namespace

// NOLINTBEGIN(readability-*): these names are NVIDIA's.
extern "C" {

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  *total = Memory::capacity;
  return succeed([&] { *available = memory().free_bytes(); });
}

cudaError_t cudaMalloc(void** block, size_t bytes) {
  *block = serve([&] { return memory().allocate(bytes); });
  return *block == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaFree(void* block) {
  return block == nullptr ? cudaSuccess : succeed([&] {
    streams().wait_for_all();
    memory().remove(block);
  });
}

// A pool keeps nothing, so that every use of freed memory is found.
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return succeed([&] { *pool = reinterpret_cast<cudaMemPool_t>(&memory()); });
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t) {
  return cudaSuccess;
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) {
  return cudaSuccess;
}
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, cudaMemPoolAttr, void* value) {
  return succeed([&] { *static_cast<std::uint64_t*>(value) = 0; });
}

cudaError_t cudaMallocFromPoolAsync(void** block, size_t bytes, cudaMemPool_t, cudaStream_t) {
  return cudaMalloc(block, bytes);
}

cudaError_t cudaFreeAsync(void* block, cudaStream_t stream) {
  return succeed([&] { streams().add(stream, [block] { memory().remove(block); }); });
}

cudaError_t cudaMallocHost(void** block, size_t bytes) {
  *block = std::memset(operator new(bytes, std::align_val_t{4096}), 0x7f, bytes);
  return succeed(
      [&] { require(memory().pin(*block, bytes, Space::host), "freed memory is pinned"); });
}

cudaError_t cudaFreeHost(void* block) {
  serve([&] { memory().remove(block); });
  operator delete(block, std::align_val_t{4096});
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* first, size_t bytes, unsigned flags) {
  const Space space = (flags & cudaHostRegisterReadOnly) != 0 ? Space::read_only_host : Space::host;
  if (space == Space::host && !is_writable(first)) {
    return cudaErrorInvalidValue;
  }
  const bool is_new = serve([&] { return memory().pin(first, bytes, space); });
  return is_new ? cudaSuccess : cudaErrorHostMemoryAlreadyRegistered;
}

cudaError_t cudaHostUnregister(void* first) {
  return succeed([&] { memory().remove(first); });
}

cudaError_t cudaHostGetDevicePointer(void** mapped, void* first, unsigned) {
  return succeed([&] { *mapped = memory().at(address_of(first)).is_on_host() ? first : nullptr; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  *attributes = {};
  return succeed([&] {
    if (const Region* region = memory().find(address_of(address))) {
      attributes->type = region->is_on_host() ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    }
  });
}

cudaError_t cudaMemsetAsync(void* first, int value, size_t bytes, cudaStream_t stream) {
  return succeed([&] {
    streams().add(stream, [=] { std::memset(reach(first, bytes, Use::write), value, bytes); });
  });
}

// CUDA takes pageable memory here too, but then the host waits, which Kinplace must never cause.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream) {
  return succeed([&] { streams().add(stream, [=] { copy(to, from, bytes, false); }); });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  return succeed([&] {
    streams().add(nullptr, [=] { copy(to, from, bytes, true); });
    streams().wait(nullptr);
  });
}

}  // extern "C"
// NOLINTEND(readability-*)

}  // namespace kinplace::emulator
