#pragma once

#include <span>
#include <tuple>

#include <kinplace/kernels/matrix_view.hpp>

#include "cpu/common/lookahead.hpp"

namespace kinplace::detail {

/// A product of a few rows, each contiguous, and a factor that fits in the cache.
template <class T>
struct TileProduct {
  std::span<const T* const> rows;
  const T* factor = nullptr;
  Index factor_stride = 0;  ///< Between its rows, or 0 if it is packed by `tile_cols`.
  Index depth = 0;          ///< The factor's rows.
  Index width = 0;          ///< The factor's columns, padded to a multiple of SimdGemm::lanes.
  T* const* out = nullptr;  ///< A row of that width for each of `rows`.
  bool is_result = false;   ///< Whether NaNs must be the canonical one.
};

/// A step of a large product. The next strip is expected to follow in `rows` and in `chains`.
template <class T>
struct StripProduct {
  const T* rows = nullptr;  ///< All `strip_rows` of them, even if `chains` has fewer.
  Index row_stride = 0;
  const T* factor = nullptr;  ///< Packed by `strip_cols`.
  Index depth = 0;
  MatrixView<T> chains;  ///< With contiguous rows.
  bool resume = false;   ///< Whether to go on from `chains`, or start at +0.
};

/// The reproducible product for one instruction set.
template <class T>
struct SimdGemm {
  const char* name;
  Index lanes;
  Index tile_cols;
  Index strip_rows;
  Index strip_cols;
  /// Rearranges `factor` into row-major panels of `panel_cols` columns. The last may be narrower,
  /// and is padded with zeros to whole vectors.
  void (*pack)(MatrixView<const T> factor, Index panel_cols, T* packed, Lookahead& ahead);
  /// Copies `from` into rows that are `stride` apart.
  void (*copy)(MatrixView<const T> from, T* to, Index stride);
  void (*multiply_tile)(const TileProduct<T>& product, Lookahead& ahead);
  void (*multiply_strip)(const StripProduct<T>& product);
  /// Turns rows of chains, `stride` apart, into the elements of `c`, which they may be.
  void (*finish)(const T* chains, Index stride, MatrixView<T> c, T alpha, T beta);
};

/// `cols` rounded up, without a division.
template <class T>
[[nodiscard]] Index whole_vectors(const SimdGemm<T>& simd, Index cols) {
  return (cols + simd.lanes - 1) & -simd.lanes;
}

using SimdGemms = std::tuple<SimdGemm<float>, SimdGemm<double>>;

/// For the best instruction set that the CPU has.
[[nodiscard]] SimdGemms simd_gemms();

}  // namespace kinplace::detail
