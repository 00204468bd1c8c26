#pragma once

#include <cstddef>
#include <map>

namespace kinplace::test::harness {

/// The memory of a simulated GPU. Host code that touches it dies of a segmentation fault, as it
/// would with a real one. AddressSanitizer is told of each block's bounds.
class CardMemory {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 30;

  /// Makes the memory accessible for its lifetime, so that the simulated GPU can work on it.
  class Access {
   public:
    explicit Access(const CardMemory& memory) : memory_(&memory) { memory.allow(true); }
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access() { memory_->allow(false); }

   private:
    const CardMemory* memory_;
  };

  CardMemory();
  CardMemory(const CardMemory&) = delete;
  CardMemory& operator=(const CardMemory&) = delete;
  ~CardMemory();

  /// Throws DeviceError if there is no room.
  [[nodiscard]] void* allocate(std::size_t bytes);
  void release(const void* block);
  /// Fills a block with huge numbers, which spoil any result that reads them. Hold an Access first.
  void spoil(void* block) const;

  [[nodiscard]] bool contains(const void* address) const;

 private:
  void allow(bool access) const;
  [[nodiscard]] std::size_t offset_of(const void* block) const;

  std::byte* start_;
  std::map<std::size_t, std::size_t> sizes_;  ///< The size of each block, by its offset.
  std::size_t reached_ = 0;
};

}  // namespace kinplace::test::harness
