// The memory that the card can reach, with every access checked. Device addresses lie in a range
// that the host may not touch, and their contents are kept elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "kernels/emulator/counts.hpp"
#include "kernels/emulator/order.hpp"

namespace kinplace::emulator {

using Address = std::uintptr_t;

inline Address address_of(const void* memory) {
  return reinterpret_cast<Address>(memory);
}

inline Counts counts;

enum class Use { read, write, atomic };

/// `unshared` is a kernel's parameter or a thread's local array, on which there can be no race.
enum class Space { global, shared, unshared, host, read_only_host };

/// An allocation, a pinned range of the host, or a variable of a kernel.
class Region {
 public:
  /// If `is_per_thread`, each of the `threads` of a block sees its own copy at the same address.
  Region(Space space, Address start, std::size_t size, bool is_per_thread = false, int threads = 1);

  [[nodiscard]] bool is_on_host() const { return space_ >= Space::host; }
  [[nodiscard]] Address start() const { return start_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(Address first, std::size_t bytes) const {
    return first - start_ < size_ && bytes <= size_ - (first - start_);
  }

  /// Checks an access, and returns where the bytes are kept.
  std::byte* reach(Address first, std::size_t bytes, Use use, int thread = 0) {
    require(holds(first, bytes), "an access is out of bounds");
    const std::size_t offset = first - start_;
    if (is_on_host()) {
      return cross_bus(first, bytes, use);
    }
    if (space_ != Space::unshared) {
      for (std::size_t word = offset / 4; word <= (offset + bytes - 1) / 4; ++word) {
        note(words_[word], use, thread, bytes < 4);
      }
    }
    return contents_.data() + offset + thread * thread_stride_;
  }

 private:
  /// The last write to four bytes, and the read since then that is hardest to order a write after.
  struct Word {
    Stamp written = 0;
    Stamp read = 0;
  };

  /// Threads may share a word if they use parts of it, so those accesses are not checked for races.
  static void note(Word& word, Use use, int thread, bool is_partial) {
    const Clock& clock = card_clock;
    require(use == Use::write || word.written != 0, "memory is read that was never written");
    if (!clock.follows(word.written, thread) && !is_partial) {
      report_race(word.written, "a write");
    }
    const bool follows_reads = is_partial || clock.follows(word.read, thread);
    if (use != Use::write) {
      const bool is_joint = !follows_reads && clock.is_in_task(word.read);
      word.read = is_joint ? word.read | several_threads : clock.stamp(thread);
    } else if (follows_reads) {
      word = {.written = clock.stamp(thread)};
    } else {
      report_race(word.read, "a read");
    }
  }

  [[noreturn]] static void report_race(Stamp earlier, const char* kind);
  [[nodiscard]] std::byte* cross_bus(Address first, std::size_t bytes, Use use) const;

  Space space_;
  Address start_;
  std::size_t size_;
  std::size_t thread_stride_;
  std::vector<std::byte> contents_;
  std::vector<Word> words_;
};

/// The card's allocations and the host's pinned ranges.
class Memory {
 public:
  static constexpr std::size_t capacity = std::size_t{2} << 30;

  Memory();

  [[nodiscard]] std::size_t free_bytes() const { return capacity - held_; }
  /// Returns null if the card is full. A freed address is not used again for a long time.
  [[nodiscard]] void* allocate(std::size_t bytes);
  /// Returns false if some of the range is pinned already.
  [[nodiscard]] bool pin(const void* memory, std::size_t bytes, Space space);
  /// Frees or unpins the region that starts there.
  void remove(const void* memory);

  /// Returns the region that holds an address, or null.
  [[nodiscard]] Region* find(Address address);
  /// Returns the region that holds an address, which the card is about to use.
  [[nodiscard]] Region& at(Address address);
  [[nodiscard]] bool is_device_address(Address address) const { return address - start_ < span; }

 private:
  static constexpr std::size_t span = 16 * capacity;

  /// Returns the last region that overlaps a range, or null.
  [[nodiscard]] Region* overlapping(Address first, std::size_t bytes);

  Address start_;
  Address next_;
  std::size_t held_ = 0;
  std::map<Address, Region, std::greater<>> regions_;
};

/// Returns the process's one card's memory. It is never destroyed, so it outlives static buffers.
Memory& memory();

}  // namespace kinplace::emulator
