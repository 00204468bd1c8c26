#pragma once

#include "cpu/common/buffer.hpp"

namespace kinplace::detail {

/// A list of cache lines to prefetch. Inner loops prefetch one entry in each step, because
/// prefetching all at once would fill the core's few miss buffers and stall it, and then leave
/// memory idle during the arithmetic.
struct Lookahead {
  const void* const* next = nullptr;
  const void* const* end = nullptr;
  /// The cache lines to fetch at each address: 1 is fetched into L2, and 2 or 4 into L1.
  Index lines = 1;

  [[gnu::always_inline]] void step() {
    if (next != end) {
      fetch_next();
    }
  }

  /// Does step() in fewer instructions, for tight loops. `lines` must be 1.
  [[gnu::always_inline]] void step_one_line() {
    if (next != end) {
      __builtin_prefetch(*next++, 0, 2);
    }
  }

  [[gnu::always_inline]] void fetch_next() {
    const auto* first = static_cast<const char*>(*next++);
    if (lines == 1) {
      __builtin_prefetch(first, 0, 2);
      return;
    }
    __builtin_prefetch(first);
    __builtin_prefetch(first + line_bytes);
    if (lines == 4) {
      __builtin_prefetch(first + 2 * line_bytes);
      __builtin_prefetch(first + 3 * line_bytes);
    }
  }

  void finish() {
    while (next != end) {
      step();
    }
  }
};

}  // namespace kinplace::detail
