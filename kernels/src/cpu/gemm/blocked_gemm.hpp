#pragma once

#include <vector>

#include <kinplace/kernels/gemm.hpp>

#include "cpu/gemm/simd_gemm.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// Computes large reproducible products, after Goto and van de Geijn. For each block of k, a thread
/// packs columns of `b` into its L2 cache and multiplies the rows of `a` by them, a strip at a
/// time. The running sums ("chains") are stored between blocks, so k always ascends.
template <class T>
class BlockedGemm {
 public:
  BlockedGemm(const SimdGemm<T>& simd, const Workers& workers);

  /// Computes the product. No dimension may be 0.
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
  Buffer<T> rows_;                  ///< A copy of the rows of `a`, if they cannot be read in place.
  Buffer<T> last_strip_;            ///< The last rows of `a`, padded with zeros to a full strip.
  Buffer<T> chains_;                ///< The running sums, if `c` cannot hold them.
  std::vector<Buffer<T>> factors_;  ///< Each thread's packed columns of `b`.
};

}  // namespace kinplace::detail
