#pragma once

#include <span>

#include <kinplace/kernels/matrix_view.hpp>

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
  /// aligned for vectors. `next`, if not null, is the factor to be packed after this one.
  void (*pack)(MatrixView<const double> factor, const double* next, double* packed);
  void (*multiply)(const TileProduct& product);
};

/// For the best instruction set that the CPU has.
[[nodiscard]] SimdGemm simd_gemm();

}  // namespace kinplace::detail
