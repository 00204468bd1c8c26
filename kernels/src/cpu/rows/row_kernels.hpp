// The CPU kernels that process SegmentRows a tile at a time: products of listed rows, products that
// are reduced without being stored, and sums that stay unrounded.
#pragma once

#include "cpu/gemm/simd_gemm.hpp"
#include "cpu/rows/simd_reduce.hpp"
#include "kernels/backend.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

void multiply_rows(const Workers& workers, const SimdGemm<double>& gemm, const SegmentRows& rows,
                   MatrixView<double> out);

[[nodiscard]] Unrounded reduce_rows(const Workers& workers, const SimdGemm<double>& gemm,
                                    const SimdReduce& simd, const SegmentRows& rows, Op op,
                                    const Targets& targets);

}  // namespace kinplace::detail
