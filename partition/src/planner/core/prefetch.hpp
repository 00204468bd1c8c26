#pragma once

#include <cstdint>
#include <span>

namespace kinplace::detail {

/// For a loop that reads `arrays` at each of `indices` and has come to `index`, which is one of
/// them: starts to load what a later turn will read. In a large hierarchy each read misses the
/// cache.
template <class... Arrays>
void prefetch_ahead(std::span<const std::int32_t> indices, const std::int32_t& index,
                    const Arrays&... arrays) {
  constexpr std::ptrdiff_t distance = 16;
  if (const std::ptrdiff_t ahead = &index - indices.data() + distance;
      ahead < std::ssize(indices)) {
    (__builtin_prefetch(&arrays[indices[ahead]]), ...);
  }
}

}  // namespace kinplace::detail
