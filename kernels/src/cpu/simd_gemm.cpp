// Highway compiles this file once for each instruction set. Vectors run across the columns of the
// product, so every element is its own chain over k and the vector width cannot change its bits.
#include "cpu/simd_gemm.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_gemm.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

constexpr Index lanes = hn::MaxLanes(Tag{});
constexpr int panel_vectors = 4;
constexpr Index panel_width = panel_vectors * lanes;
// The chains and their operands fill the registers: 16 with AVX2, 32 with AVX-512 and NEON.
constexpr int block_rows = lanes == 8 || HWY_ARCH_ARM_A64 != 0 ? 6 : 3;
// So that a panel's part stays in the first-level cache while all rows of the tile pass it.
constexpr Index block_depth = 2048 / panel_width;

HWY_INLINE Vector fused_multiply_add(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  // Here Highway's MulAdd would round twice.
  HWY_ALIGN double parts[3][lanes];
  hn::Store(a, Tag{}, parts[0]);
  hn::Store(b, Tag{}, parts[1]);
  hn::Store(c, Tag{}, parts[2]);
  for (Index i = 0; i < lanes; ++i) {
    parts[2][i] = std::fma(parts[0][i], parts[1][i], parts[2][i]);
  }
  return hn::Load(Tag{}, parts[2]);
#endif
}

/// One panel's part of a product, for k in [k_begin, k_end).
struct PanelProduct {
  const double* panel;
  Index k_begin;
  Index k_end;
  Index out_stride;
  Lookahead& ahead;
};

template <int Rows, int Vectors>
HWY_NOINLINE void multiply_block(const PanelProduct& part, const double* const* rows, double* out) {
  const Tag tag;
  Vector chains[Rows][Vectors];
#pragma GCC unroll 24
  for (Index i = 0; i < Index{Rows} * Vectors; ++i) {
    const double* earlier = out + i / Vectors * part.out_stride + i % Vectors * lanes;
    chains[i / Vectors][i % Vectors] = part.k_begin == 0 ? hn::Zero(tag) : hn::LoadU(tag, earlier);
  }
  const double* b = part.panel + part.k_begin * Vectors * lanes;
  Lookahead ahead = part.ahead;  // in registers
#pragma GCC unroll 2
  for (Index k = part.k_begin; k < part.k_end; ++k, b += Vectors * lanes) {
    ahead.step();
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) {
      const Vector factor = hn::Load(tag, b + v * lanes);
#pragma GCC unroll 6
      for (Index r = 0; r < Rows; ++r) {
        chains[r][v] = fused_multiply_add(hn::Set(tag, rows[r][k]), factor, chains[r][v]);
      }
    }
  }
  part.ahead = ahead;
  // Or g++ keeps all the addresses above on the stack, for use below.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const Index stride = part.out_stride;
#pragma GCC unroll 24
  for (Index i = 0; i < Index{Rows} * Vectors; ++i) {
    hn::StoreU(chains[i / Vectors][i % Vectors], tag,
               out + i / Vectors * stride + i % Vectors * lanes);
  }
}

/// Takes blocks of `Rows` rows, and leaves the rest to the next smaller block.
template <int Rows, int Vectors>
HWY_INLINE void multiply_rows(const PanelProduct& part, std::span<const double* const> rows,
                              double* out) {
  for (; rows.size() >= Rows; rows = rows.subspan(Rows), out += Rows * part.out_stride) {
    multiply_block<Rows, Vectors>(part, rows.data(), out);
  }
  if constexpr (Rows > 1) {
    multiply_rows<Rows - 1, Vectors>(part, rows, out);
  }
}

template <int Vectors>
HWY_INLINE void multiply_panel(const PanelProduct& part, Index vectors,
                               std::span<const double* const> rows, double* out) {
  if (vectors >= Vectors) {
    multiply_rows<block_rows, Vectors>(part, rows, out);
  } else if constexpr (Vectors > 1) {
    multiply_panel<Vectors - 1>(part, vectors, rows, out);
  }
}

void multiply(const TileProduct& product, Lookahead& ahead) {
  Index k = 0;
  do {  // once even for a depth of 0, which gives zeros
    const Index k_end = std::min(k + block_depth, product.depth);
    for (Index col = 0; col < product.width; col += panel_width) {
      const PanelProduct part{product.packed + col * product.depth, k, k_end, product.width, ahead};
      multiply_panel<panel_vectors>(part, (product.width - col) / lanes, product.rows,
                                    product.out + col);
    }
    k = k_end;
  } while (k < product.depth);
}

#if HWY_CAP_GE256
/// Copies four runs of four elements, `from_stride` apart, as four rows `to_stride` apart.
HWY_INLINE void transpose_quad(const double* from, Index from_stride, double* to, Index to_stride) {
  const hn::FixedTag<double, 4> quad;
  const hn::FixedTag<double, 2> pair;
  for (Index k = 0; k < 4; k += 2) {
    const auto even =
        hn::Combine(quad, hn::LoadU(pair, from + 2 * from_stride + k), hn::LoadU(pair, from + k));
    const auto odd = hn::Combine(quad, hn::LoadU(pair, from + 3 * from_stride + k),
                                 hn::LoadU(pair, from + from_stride + k));
    hn::Store(hn::InterleaveLower(quad, even, odd), quad, to + k * to_stride);
    hn::Store(hn::InterleaveUpper(quad, even, odd), quad, to + (k + 1) * to_stride);
  }
}
#else
HWY_INLINE void transpose_quad(const double* from, Index from_stride, double* to, Index to_stride) {
  for (Index i = 0; i < 16; ++i) {
    to[i / 4 * to_stride + i % 4] = from[i % 4 * from_stride + i / 4];
  }
}
#endif

void pack_panel(MatrixView<const double> factor, Index first, Index width, double* panel,
                Lookahead& lines) {
  Lookahead ahead = lines;  // in registers
  const Index cols = std::min(width, factor.cols() - first);
  const bool by_quads = factor.row_stride() == 1;
  const Index quad_cols = by_quads ? cols / 4 * 4 : 0;
  const Index quad_depth = factor.rows() / 4 * 4;
  for (Index col = 0; col < quad_cols; col += 4) {
    const double* from = &factor(0, first + col);
    for (Index k = 0; k < quad_depth; k += 4) {
      ahead.step();
      transpose_quad(from + k, factor.col_stride(), panel + k * width + col, width);
    }
  }
  lines = ahead;
  for (Index k = quad_cols == width ? quad_depth : 0; k < factor.rows(); ++k) {
    for (Index col = k < quad_depth ? quad_cols : 0; col < width; ++col) {
      panel[k * width + col] = col < cols ? factor(k, first + col) : 0.0;
    }
  }
}

void pack(MatrixView<const double> factor, double* packed, Lookahead& ahead) {
  const Index padded = (factor.cols() + lanes - 1) / lanes * lanes;
  for (Index col = 0; col < padded && factor.rows() > 0; col += panel_width) {
    pack_panel(factor, col, std::min(panel_width, padded - col), packed + col * factor.rows(),
               ahead);
  }
}

}  // namespace

SimdGemm target_gemm() {
  const char* name = lanes == 8 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
  return {HWY_NATIVE_FMA != 0 ? name : "portable", lanes, pack, multiply};
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(target_gemm);

SimdGemm simd_gemm() {
  return HWY_DYNAMIC_DISPATCH(target_gemm)();
}

}  // namespace kinplace::detail
#endif
