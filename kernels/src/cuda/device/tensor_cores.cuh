#pragma once

namespace kinplace::detail::cuda {

/// Computes c += a * b across a warp, where a is (8 Rows) x 4 and b is 4 x (8 Cols). Lane 4 g + t
/// has a[i] = a(8 i + g, t), b[j] = b(t, 8 j + g), c[i][2 j + e] = c(8 i + g, 8 j + 2 t + e).
/// NVIDIA does not document the order of the four fused steps, so the self-check tests it.
template <int Rows, int Cols>
__device__ __forceinline__ void multiply_fragments(const double (&a)[Rows], const double (&b)[Cols],
                                                   double (&c)[Rows][2 * Cols]) {
#pragma unroll
  for (int j = 0; j < Cols; ++j) {
#if __CUDA_ARCH__ >= 900  // Hopper needs the larger shape to reach its full rate
#pragma unroll
    for (int i = 0; i < Rows; i += 2) {
      asm volatile(
          "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
          "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(c[i][2 * j]), "+d"(c[i][2 * j + 1]), "+d"(c[i + 1][2 * j]),
            "+d"(c[i + 1][2 * j + 1])
          : "d"(a[i]), "d"(a[i + 1]), "d"(b[j]));
    }
#elif __CUDA_ARCH__ >= 800
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+d"(c[i][2 * j]), "+d"(c[i][2 * j + 1])
                   : "d"(a[i]), "d"(b[j]));
    }
#else
    __trap();
#endif
  }
}

}  // namespace kinplace::detail::cuda
