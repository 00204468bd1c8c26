#pragma once

namespace kinplace::detail {

/// Cache lines that will be needed soon. Inner loops ask for one at each step: asked for all at
/// once, they would fill the core's few miss buffers and stall it, while memory would idle during
/// the arithmetic.
struct Lookahead {
  const double* const* next = nullptr;
  const double* const* end = nullptr;

  [[gnu::always_inline]] void step() {
    if (next != end) {
      __builtin_prefetch(*next++, 0, 2);
    }
  }

  void finish() {
    while (next != end) {
      step();
    }
  }
};

}  // namespace kinplace::detail
