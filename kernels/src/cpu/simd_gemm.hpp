#pragma once

#include <span>

#include <kinplace/kernels/matrix_view.hpp>

#include "cpu/lookahead.hpp"

namespace kinplace::detail {

/// A product of a few rows, each contiguous, and a packed factor.
struct TileProduct {
  std::span<const double* const> rows;
  const double* packed = nullptr;
  Index depth = 0;        ///< The factor's rows.
  Index width = 0;        ///< The factor's columns, padded to a multiple of SimdGemm::lanes.
  double* out = nullptr;  ///< Row-major, `width` wide.
};

/// The reproducible product for one instruction set.
struct SimdGemm {
  const char* name;
  Index lanes;
  /// Rearranges `factor` into panels of a few vectors' width, padded with zeros. `packed` is
  /// aligned for vectors.
  void (*pack)(MatrixView<const double> factor, double* packed, Lookahead& ahead);
  void (*multiply)(const TileProduct& product, Lookahead& ahead);
};

/// For the best instruction set that the CPU has.
[[nodiscard]] SimdGemm simd_gemm();

}  // namespace kinplace::detail
