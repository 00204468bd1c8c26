#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include <sys/mman.h>

#include "model/threads.hpp"

namespace kinplace::detail {

/// Reserves room in a vector or string, on huge pages where the system has them. With small pages,
/// page faults take a quarter or more of the time of reading a file.
template <class List>
void reserve_huge(List& list, std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  list.reserve(count);
  void* start = list.data();
  std::size_t bytes = list.capacity() * sizeof(list[0]);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

/// Asks the system to map memory that is about to be written, which is faster than a fault for
/// each page. It changes no contents, and does nothing before Linux 5.14.
inline void map_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  constexpr std::size_t large_page = 64 << 10;  // a multiple of every usual page size
  if (std::align(large_page, large_page, start, bytes) != nullptr) {
    ::madvise(start, bytes / large_page * large_page, MADV_POPULATE_WRITE);
  }
#endif
}

/// Fills a vector that may be large. Its page faults, which take most of that time, come in
/// batches and on several threads.
template <class Value>
void assign_huge(std::vector<Value>& list, std::size_t count, std::type_identity_t<Value> value,
                 int threads = 1) {
  reserve_huge(list, count);
  const auto map_range = [&](std::size_t begin, std::size_t end) {
    map_pages(list.data() + begin, (end - begin) * sizeof(Value));
  };
  for_ranges(count, threads, map_range, 1 << 20);
  list.assign(count, value);
}

}  // namespace kinplace::detail
