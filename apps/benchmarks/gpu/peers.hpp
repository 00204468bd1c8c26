// CUB and cuBLAS at their best. Each function prepares all that it can, and returns a call that
// does the work and waits for it. Operands are on the card, and matrices are row-major.
#pragma once

#include <functional>
#include <span>

#include <kinplace/kernels.hpp>

namespace kinplace::benchmark {

[[nodiscard]] std::function<double()> peer_sum(const Device& gpu, std::span<const double> values);

/// c = a * b.
[[nodiscard]] std::function<void()> peer_product(MatrixView<const double> a,
                                                 MatrixView<const double> b, MatrixView<double> c);

/// Each family's rows of `x`, times the transpose of its square matrix in `w`.
[[nodiscard]] std::function<void()> peer_families(const Device& gpu, const Segments& families,
                                                  MatrixView<const double> x,
                                                  std::span<const double> w, MatrixView<double> y);

}  // namespace kinplace::benchmark
