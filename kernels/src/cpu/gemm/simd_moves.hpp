// Copies, packs and scales the operands of the kernels in simd_gemm.cpp. Highway includes this once
// for each instruction set, so the guard toggles.
#if defined(KINPLACE_SIMD_MOVES) == defined(HWY_TARGET_TOGGLE)
#ifdef KINPLACE_SIMD_MOVES
#undef KINPLACE_SIMD_MOVES
#else
#define KINPLACE_SIMD_MOVES
#endif

#include <algorithm>

#include "cpu/common/lookahead.hpp"
#include "cpu/common/simd_fma.hpp"
#include "exact/scaling.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {

template <class T>
inline constexpr Index lanes_of = hn::MaxLanes(hn::ScalableTag<T>{});

/// Contiguous rows are copied in bands of this many, while the next band is prefetched.
inline constexpr Index band_rows = 8;

/// Transposes a 4 x 4 block from rows `from_stride` apart into rows `to_stride` apart.
template <class T>
HWY_INLINE void transpose_quad(const T* from, Index from_stride, T* to, Index to_stride) {
  if constexpr (lanes_of<T> >= 4) {
#if HWY_TARGET != HWY_SCALAR
    const hn::FixedTag<T, 4> quad;
    const hn::FixedTag<T, 2> pair;
    for (Index k = 0; k < 4; k += 2) {
      const auto even =
          hn::Combine(quad, hn::LoadU(pair, from + 2 * from_stride + k), hn::LoadU(pair, from + k));
      const auto odd = hn::Combine(quad, hn::LoadU(pair, from + 3 * from_stride + k),
                                   hn::LoadU(pair, from + from_stride + k));
      // Interleaving works within 128 bits, which are two doubles but four floats.
      constexpr bool by_pairs = sizeof(T) == 8;
      hn::StoreU(
          by_pairs ? hn::InterleaveLower(quad, even, odd) : hn::OddEven(hn::DupEven(odd), even),
          quad, to + k * to_stride);
      hn::StoreU(
          by_pairs ? hn::InterleaveUpper(quad, even, odd) : hn::OddEven(odd, hn::DupOdd(even)),
          quad, to + (k + 1) * to_stride);
    }
#endif
  } else {
    for (Index i = 0; i < 16; ++i) {
      to[i / 4 * to_stride + i % 4] = from[i % 4 * from_stride + i / 4];
    }
  }
}

/// Copies the top left block that whole vectors cover, and returns its rows and columns.
template <class T>
HWY_INLINE std::pair<Index, Index> copy_most(MatrixView<const T> from, T* to, Index stride,
                                             Lookahead& ahead) {
  const hn::ScalableTag<T> tag;
  if (from.col_stride() == 1) {
    const Index cols = from.cols() - from.cols() % lanes_of<T>;
    for (Index row = 0; row < from.rows(); ++row) {
      for (Index col = 0; col < cols; col += lanes_of<T>) {
        __builtin_prefetch(&from(row, 0) + col + band_rows * from.row_stride());
        hn::StoreU(hn::LoadU(tag, &from(row, 0) + col), tag, to + row * stride + col);
      }
    }
    return {from.rows(), cols};
  }
  const Index rows = from.row_stride() == 1 ? from.rows() / 4 * 4 : 0;
  const Index cols = from.cols() / 4 * 4;
  for (Index col = 0; col < cols; col += 4) {
    for (Index row = 0; row < rows; row += 4) {
      ahead.step();
      transpose_quad(&from(0, col) + row, from.col_stride(), to + row * stride + col, stride);
    }
  }
  return {rows, cols};
}

/// Copies `from` into rows that are `stride` apart, and pads them with zeros to `width` columns.
template <class T>
HWY_NOINLINE void copy_padded(MatrixView<const T> from, T* to, Index stride, Index width,
                              Lookahead& lines) {
  Lookahead ahead = lines;  // a local copy stays in registers
  const auto [rows, cols] = copy_most(from, to, stride, ahead);
  lines = ahead;
  for (Index row = cols == width ? rows : 0; row < from.rows(); ++row) {
    for (Index col = row < rows ? cols : 0; col < width; ++col) {
      to[row * stride + col] = col < from.cols() ? from(row, col) : 0;
    }
  }
}

template <class T>
void copy(MatrixView<const T> from, T* to, Index stride) {
  Lookahead none;
  copy_padded(from, to, stride, from.cols(), none);
}

template <class T>
void pack(MatrixView<const T> factor, Index panel_cols, T* packed, Lookahead& ahead) {
  const Index band = factor.col_stride() == 1 ? band_rows : factor.rows();
  for (Index top = 0; top < factor.rows(); top += band) {
    for (Index left = 0; left < factor.cols(); left += panel_cols) {
      const Index cols = std::min(panel_cols, factor.cols() - left);
      const Index width = round_up(cols, lanes_of<T>);
      copy_padded<T>({{},
                      &factor(top, left),
                      std::min(band, factor.rows() - top),
                      cols,
                      factor.row_stride(),
                      factor.col_stride()},
                     packed + left * factor.rows() + top * width, width, width, ahead);
    }
  }
}

/// Replaces the NaN in any lane by the canonical one.
template <class Vector>
HWY_INLINE Vector with_one_nan(Vector value) {
  const auto nan = static_cast<hn::TFromV<Vector>>(from_bits(nan_bits));
  return hn::IfThenElse(hn::Eq(value, value), value, hn::Set(hn::DFromV<Vector>{}, canonical(nan)));
}

/// Sets c = alpha * chains + beta * c, with the same rounding as the scalar function scaled().
template <class T>
void finish(const T* chains, Index stride, MatrixView<T> c, T alpha, T beta) {
  const hn::ScalableTag<T> tag;
  const Index cols = c.col_stride() == 1 ? c.cols() - c.cols() % lanes_of<T> : 0;
  for (Index row = 0; row < c.rows(); ++row, chains += stride) {
    for (Index col = 0; col < cols; col += lanes_of<T>) {
      T* out = &c(row, 0) + col;
      const auto chain = hn::LoadU(tag, chains + col);
      const auto value = beta == 0
                             ? hn::Mul(hn::Set(tag, alpha), chain)
                             : fused_multiply_add(hn::Set(tag, alpha), chain,
                                                  hn::Mul(hn::Set(tag, beta), hn::LoadU(tag, out)));
      hn::StoreU(with_one_nan(value), tag, out);
    }
    for (Index col = cols; col < c.cols(); ++col) {
      c(row, col) = scaled(alpha, chains[col], beta, c(row, col));
    }
  }
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
