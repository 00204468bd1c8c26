// Vector loops with ordinary rounding, on the best instruction set allowed. They measure the
// hardware's peak rates, for the probe and the kernel benchmarks.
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

/// Return three vectorised sums of `values`: plain, with prefetching, and in four streams.
[[nodiscard]] std::vector<std::function<void()>> plain_sums(std::span<const double> values);
[[nodiscard]] std::vector<std::function<void()>> plain_sums(std::span<const float> values);

/// Runs independent multiply-adds in registers, and returns the number of flops done.
double saturate_arithmetic();

/// Returns OpenBLAS's version and the kernels that it chose, as in "OpenBLAS 0.3.21 for Haswell".
[[nodiscard]] std::string describe_blas();

}  // namespace kinplace::detail
