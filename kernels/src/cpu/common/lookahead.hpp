#pragma once

#include "cpu/common/buffer.hpp"

namespace kinplace::detail {

/// Cache lines that will be needed soon. Inner loops ask for one at each step: asked for all at
/// once, they would fill the core's few miss buffers and stall it, while memory would idle during
/// the arithmetic.
struct Lookahead {
  const void* const* next = nullptr;
  const void* const* end = nullptr;
  /// The lines that each address stands for: 1, which goes to the second-level cache, or 2 or 4,
  /// which go to the first.
  Index lines = 1;

  [[gnu::always_inline]] void step() {
    if (next != end) {
      fetch_next();
    }
  }

  /// For loops with no instruction to spare, where `lines` is 1.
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
