#pragma once

#include "cpu/common/buffer.hpp"
#include "cpu/gemm/simd_gemm.hpp"

namespace kinplace::detail {

/// The right-hand matrix of a TileProduct. It is read in place if possible, and otherwise packed.
template <class T>
class TileFactor {
 public:
  /// Prepares `factor` to multiply about `rows` rows. For many rows, a packed copy always pays.
  void prepare(const SimdGemm<T>& simd, MatrixView<const T> factor, Index rows, Lookahead& ahead) {
    constexpr Index few_rows = 64;
    product_.depth = factor.rows();
    product_.width = whole_vectors(simd, factor.cols());
    if (rows <= few_rows && factor.col_stride() == 1 && factor.row_stride() > 0 &&
        product_.width == factor.cols()) {
      product_.factor = factor.data();
      product_.factor_stride = factor.row_stride();
      return;
    }
    simd.pack(factor, simd.tile_cols, packed_.reserve(product_.depth * product_.width), ahead);
    product_.factor = packed_.data();
    product_.factor_stride = 0;
  }

  void multiply(const SimdGemm<T>& simd, std::span<const T* const> rows, T* const* out,
                bool is_result, Lookahead& ahead) const {
    TileProduct<T> product = product_;
    product.rows = rows;
    product.out = out;
    product.is_result = is_result;
    simd.multiply_tile(product, ahead);
  }

 private:
  TileProduct<T> product_;
  Buffer<T> packed_;
};

}  // namespace kinplace::detail
