#pragma once

#include <span>

#include <kinplace/kernels/gemm.hpp>

#include "cpu/gemm/simd_gemm.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// Implements Backend::gemm on the CPU.
template <class T>
void grouped_gemm(const Workers& workers, const SimdGemm<T>& simd,
                  std::span<const Product<T>> products, GemmMode mode);

}  // namespace kinplace::detail
