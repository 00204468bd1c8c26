// Loops that round freely, on the best instruction set that is allowed. They show what the hardware
// can do, for the probe and the kernels' benchmark.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace kinplace::detail {

/// Keeps the compiler from dropping the work that led to `value`.
inline void keep(double value) {
  asm volatile("" : : "g"(value) : "memory");
}

/// A vectorised sum of `values`, as it is, with software prefetching, and in four streams.
[[nodiscard]] std::vector<std::function<void()>> plain_sums(std::span<const double> values);
[[nodiscard]] std::vector<std::function<void()>> plain_sums(std::span<const float> values);

/// Does independent multiply-adds in registers, and returns how many operations that made.
double saturate_arithmetic();

/// Returns OpenBLAS's version and the kernels that it chose, as in "OpenBLAS 0.3.21 for Haswell".
[[nodiscard]] std::string describe_blas();

}  // namespace kinplace::detail
