#pragma once

#include <span>
#include <tuple>

#include <kinplace/kernels/matrix_view.hpp>

#include "cpu/common/lookahead.hpp"

namespace kinplace::detail {

/// A product of a few contiguous rows and a right-hand matrix (the factor) that fits in the cache.
template <class T>
struct TileProduct {
  std::span<const T* const> rows;
  const T* factor = nullptr;
  Index factor_stride = 0;  ///< Its row stride, or 0 if it is packed in panels of `tile_cols`.
  Index depth = 0;          ///< The factor's rows.
  Index width = 0;          ///< The factor's columns, padded to a multiple of SimdGemm::lanes.
  T* const* out = nullptr;  ///< An output row of `width` elements for each of `rows`.
  bool is_result = false;   ///< Whether `out` is final, so that its NaNs must be canonical.
};

/// One strip of rows of a large product. The memory after `rows` and `chains` is prefetched.
template <class T>
struct StripProduct {
  const T* rows = nullptr;  ///< A full `strip_rows` rows, even if `chains` has fewer.
  Index row_stride = 0;
  const T* factor = nullptr;  ///< The right-hand matrix, packed in panels of `strip_cols`.
  Index depth = 0;
  MatrixView<T> chains;  ///< The running sums, with contiguous rows.
  bool resume = false;   ///< Whether to continue from `chains` rather than start at +0.
};

/// The block sizes and kernels of the reproducible product for one instruction set.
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
  /// Sets c = alpha * chains + beta * c. The rows of `chains` are `stride` apart, and may be `c`.
  void (*finish)(const T* chains, Index stride, MatrixView<T> c, T alpha, T beta);
};

/// Returns `cols` rounded up to a multiple of the vector width, without a division.
template <class T>
[[nodiscard]] Index whole_vectors(const SimdGemm<T>& simd, Index cols) {
  return (cols + simd.lanes - 1) & -simd.lanes;
}

using SimdGemms = std::tuple<SimdGemm<float>, SimdGemm<double>>;

/// Returns the kernels for the best instruction set that the CPU has.
[[nodiscard]] SimdGemms simd_gemms();

}  // namespace kinplace::detail
