// Loops that round freely, on the best instruction set that is allowed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace benchmark {

/// A vectorised sum of `values`, as it is, with software prefetching, and in four streams.
[[nodiscard]] std::vector<std::function<void()>> plain_sums(std::span<const double> values);
[[nodiscard]] std::vector<std::function<void()>> plain_sums(std::span<const float> values);

/// Does independent multiply-adds in registers, and returns how many operations that made.
double saturate_arithmetic();

}  // namespace benchmark
