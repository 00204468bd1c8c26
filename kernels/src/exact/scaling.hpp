#pragma once

#include <cmath>

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {

/// Returns alpha * chain + beta * c, as GEMM rounds it. It reads `c` only if beta is not 0.
template <class T>
KINPLACE_HOST_DEVICE T scaled(T alpha, T chain, T beta, const T& c) {
  return canonical(beta == 0 ? alpha * chain : std::fma(alpha, chain, beta * c));
}

}  // namespace kinplace::detail
