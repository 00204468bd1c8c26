#pragma once

#include <memory>

#include "cpu/gemm/simd_gemm.hpp"
#include "kernels/lu_kernels.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

[[nodiscard]] std::unique_ptr<LuKernels> cpu_lu(const Workers& workers,
                                                const SimdGemm<double>& simd);

}  // namespace kinplace::detail
