#include "kernels/harness/card_memory.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

#include <kinplace/kernels/errors.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

namespace kinplace::test::harness {
namespace {

/// CUDA's allocation alignment, and also the least unused space between two blocks.
constexpr std::size_t gap = 256;

std::byte* reserve(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return static_cast<std::byte*>(start);
}

}  // namespace

CardMemory::CardMemory() : start_(reserve(capacity)) {}

CardMemory::~CardMemory() {
  ASAN_UNPOISON_MEMORY_REGION(start_, reached_);
  munmap(start_, capacity);
}

void* CardMemory::allocate(std::size_t bytes) {
  std::size_t offset = gap;
  for (const auto& [taken, size] : sizes_) {
    if (bytes <= capacity && offset + bytes + gap <= taken) {
      break;
    }
    offset = (taken + size + 2 * gap - 1) / gap * gap;
  }
  if (bytes > capacity || offset + bytes + gap > capacity) {
    throw DeviceError("the simulated GPU is out of memory; use the CPU");
  }
  sizes_[offset] = bytes;
  reached_ = std::max(reached_, offset + bytes + gap);
  ASAN_POISON_MEMORY_REGION(start_ + offset - gap, bytes + 2 * gap);
  ASAN_UNPOISON_MEMORY_REGION(start_ + offset, bytes);
  return start_ + offset;
}

void CardMemory::release(const void* block) {
  ASAN_POISON_MEMORY_REGION(block, sizes_.at(offset_of(block)));
  sizes_.erase(offset_of(block));
}

void CardMemory::spoil(void* block) const {
  std::memset(block, 0x7f, sizes_.at(offset_of(block)));
}

bool CardMemory::contains(const void* address) const {
  return offset_of(address) < capacity;
}

void CardMemory::allow(bool access) const {
  if (mprotect(start_, reached_, access ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
    std::abort();
  }
}

std::size_t CardMemory::offset_of(const void* block) const {
  return reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(start_);
}

}  // namespace kinplace::test::harness
