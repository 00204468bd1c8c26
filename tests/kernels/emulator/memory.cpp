#include "kernels/emulator/memory.hpp"

#include <string>

#include <sys/mman.h>

namespace kinplace::emulator {

Region::Region(Space space, Address start, std::size_t size, bool is_per_thread, int threads)
    : space_(space),
      start_(start),
      size_(size),
      thread_stride_(is_per_thread ? size : 0),
      contents_(is_on_host() ? 0 : size + (threads - 1) * thread_stride_, std::byte{0x7f}),
      words_(space < Space::unshared ? (size + 3) / 4 : 0) {}

void Region::report_race(Stamp earlier, const char* kind) {
  throw Fault(std::string("an access races with ") + kind + " by " + card_clock.rival(earlier));
}

std::byte* Region::cross_bus(Address first, std::size_t bytes, Use use) const {
  require(use == Use::read || space_ == Space::host, "read-only memory is written");
  (use == Use::read ? counts.bytes_to_card : counts.bytes_from_card) += std::int64_t(bytes);
  return reinterpret_cast<std::byte*>(first);  // NOLINT(performance-no-int-to-ptr)
}

Memory::Memory()
    : start_(address_of(
          mmap(nullptr, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      next_(start_) {
  require(start_ != address_of(MAP_FAILED), "there is no address space for the card's memory");
}

void* Memory::allocate(std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  constexpr std::size_t gap = 4096;
  if (bytes > free_bytes()) {
    return nullptr;
  }
  Address first = 0;
  do {
    first = (is_device_address(next_ + bytes + 2 * gap) ? next_ : start_) + gap;
    const Region* taken = overlapping(first - gap, bytes + 2 * gap);
    next_ = taken == nullptr ? first + bytes : taken->start() + taken->size();
    next_ = (next_ + alignment - 1) / alignment * alignment;
  } while (overlapping(first - gap, bytes + 2 * gap) != nullptr);
  regions_.try_emplace(first, Space::global, first, bytes);
  held_ += bytes;
  return reinterpret_cast<void*>(first);  // NOLINT(performance-no-int-to-ptr)
}

bool Memory::pin(const void* memory, std::size_t bytes, Space space) {
  const Address first = address_of(memory);
  return overlapping(first, bytes) == nullptr &&
         regions_.try_emplace(first, space, first, bytes).second;
}

void Memory::remove(const void* memory) {
  const auto removed = regions_.extract(address_of(memory));
  require(!removed.empty(), "memory is released that is not allocated or pinned");
  held_ -= removed.mapped().is_on_host() ? 0 : removed.mapped().size();
}

Region* Memory::overlapping(Address first, std::size_t bytes) {
  const auto below = regions_.lower_bound(first + bytes - 1);
  const bool overlaps = below != regions_.end() && below->first + below->second.size() > first;
  return overlaps ? &below->second : nullptr;
}

Region* Memory::find(Address address) {
  return overlapping(address, 1);
}

Region& Memory::at(Address address) {
  Region* region = find(address);
  require(region != nullptr, is_device_address(address)
                                 ? "an access is out of bounds, or to freed memory"
                                 : "the card uses host memory that is not pinned");
  return *region;
}

Memory& memory() {
  static auto* const all = new Memory;
  return *all;
}

}  // namespace kinplace::emulator
