#pragma once

#include <vector>

#include <kinplace/kernels/gemm.hpp>

#include "cpu/gemm/simd_gemm.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// Large reproducible products, after Goto and van de Geijn. For each block of k, a thread packs
/// columns of `b` into its own second-level cache and passes the rows of `a` by them, a strip at a
/// time. Chains wait in `c` for the next block of k.
template <class T>
class BlockedGemm {
 public:
  BlockedGemm(const SimdGemm<T>& simd, const Workers& workers);

  /// No dimension is 0.
  void multiply(const Product<T>& product);

 private:
  /// One block of k of a part of the product.
  struct Step {
    Product<T> part;
    MatrixView<T> chains;
    bool is_first;
    bool is_last;
  };

  void multiply_part(const Product<T>& part);
  [[nodiscard]] MatrixView<const T> readable_rows(MatrixView<const T> a);
  void multiply_step(const Step& step);
  void multiply_columns(const Step& step, Buffer<T>& packed) const;

  SimdGemm<T> simd_;
  Workers workers_;
  Index block_panels_;
  Buffer<T> rows_;                  ///< Where those of `a` cannot be read in place.
  Buffer<T> last_strip_;            ///< Filled up with zeros.
  Buffer<T> chains_;                ///< Where `c` cannot hold them.
  std::vector<Buffer<T>> factors_;  ///< By thread.
};

}  // namespace kinplace::detail
