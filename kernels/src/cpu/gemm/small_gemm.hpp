#pragma once

#include <array>

#include <kinplace/kernels/gemm.hpp>

#include "cpu/gemm/tile_factor.hpp"

namespace kinplace::detail {

/// Computes one thread's reproducible products whose matrix `b` fits in the cache. Rows of
/// consecutive products with the same `b` are stacked into one tile. A tile is multiplied only once
/// the next is known, so that the next one's memory can be prefetched meanwhile.
template <class T>
class SmallGemm {
 public:
  explicit SmallGemm(const SimdGemm<T>& simd) : simd_(simd) {}

  /// Queues a product, whose `c` must not be empty.
  void add(const Product<T>& product);
  /// Completes all queued products.
  void flush();

 private:
  static constexpr Index tile_rows = 24;
  // These limit the prefetch list. The hardware prefetches the rest of a longer row or matrix.
  static constexpr Index most_row_entries = 4;
  static constexpr Index most_factor_entries = 64;

  /// Stacked rows of products that share `b`, alpha, beta and their column strides.
  struct Tile {
    Product<T> first;
    Index count = 0;
    std::array<const T*, tile_rows> a_rows;
    std::array<T*, tile_rows> c_rows;
  };

  void advance();
  [[nodiscard]] Lookahead look_ahead(const Tile& next, const Tile& current);
  void multiply(Tile& tile, Lookahead ahead);

  SimdGemm<T> simd_;
  std::array<Tile, 2> tiles_;
  Tile* filling_ = &tiles_[0];
  Tile* waiting_ = &tiles_[1];
  Index elements_seen_ = 0;
  MatrixView<const T> prepared_;
  TileFactor<T> factor_;
  Buffer<T> copies_;
  Buffer<T> chains_;
  std::array<const void*, 2 * tile_rows * most_row_entries + most_factor_entries> list_;
};

}  // namespace kinplace::detail
