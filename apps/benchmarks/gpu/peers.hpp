// The CUB and cuBLAS baselines. Each function does all possible setup, and returns a call that does
// the work and waits for it. Operands are on the GPU, and matrices are row-major.
#pragma once

#include <functional>
#include <span>

#include <kinplace/kernels.hpp>

namespace kinplace::benchmark {

[[nodiscard]] std::function<double()> peer_sum(const Device& gpu, std::span<const double> values);

[[nodiscard]] std::function<void()> peer_copy(std::span<const double> from, std::span<double> to);

/// Returns a call that computes c = a * b.
[[nodiscard]] std::function<void()> peer_product(MatrixView<const double> a,
                                                 MatrixView<const double> b, MatrixView<double> c);

/// Returns a call that multiplies each family's rows of `x` by its transposed matrix in `w`.
[[nodiscard]] std::function<void()> peer_families(const Device& gpu, const Segments& families,
                                                  MatrixView<const double> x,
                                                  std::span<const double> w, MatrixView<double> y);

}  // namespace kinplace::benchmark
