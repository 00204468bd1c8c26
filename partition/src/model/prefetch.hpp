#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace kinplace::detail {

/// Prefetches the element that a loop over table[indices[at]] will need `distance` steps later.
/// Negative indices are skipped.
template <class Element>
void prefetch_ahead(const std::vector<Element>& table, std::span<const std::int32_t> indices,
                    std::size_t at, std::size_t distance = 24) {
  if (at + distance < indices.size() && indices[at + distance] >= 0) {
    __builtin_prefetch(&table[indices[at + distance]]);
  }
}

}  // namespace kinplace::detail
