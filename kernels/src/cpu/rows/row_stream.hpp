#pragma once

#include <vector>

#include "cpu/gemm/tile_factor.hpp"
#include "cpu/rows/simd_reduce.hpp"
#include "kernels/backend.hpp"

namespace kinplace::detail {

/// Produces the rows of SegmentRows for one thread, a tile at a time, so that products are used
/// while they are in the cache and never all stored.
class RowStream {
 public:
  /// `shared` is the prepared matrix if all segments use one in reproducible mode, otherwise null.
  RowStream(const SimdGemm<double>& simd, const SegmentRows& rows,
            const TileFactor<double>* shared);

  /// Starts on the positions [begin, end).
  void seek(Index begin, Index end);

  /// Returns the next rows of `segment`, valid until the next call, or none once the segment or the
  /// range is exhausted. Segments must be taken in order.
  [[nodiscard]] RowList next(Index segment);

  /// Returns the prefetch list for later tiles, for the caller to step through as it uses this one.
  [[nodiscard]] Lookahead& ahead() { return ahead_; }

 private:
  void make_tile(Index segment);
  void look_ahead(Index segment);
  void gather(bool must_copy);
  void multiply(Index segment);

  SimdGemm<double> simd_;
  const SegmentRows& rows_;
  const TileFactor<double>* shared_;
  TileFactor<double> own_;
  Index own_segment_ = -1;

  Index tile_capacity_;
  Index product_stride_;
  std::vector<const double*> inputs_;
  std::vector<double> copies_;
  Buffer<double> product_elements_;
  std::vector<double*> products_;

  Index position_ = 0;
  Index end_ = 0;
  Index tile_begin_ = 0;
  Index tile_end_ = 0;

  std::vector<const void*> lines_;
  Lookahead ahead_;
  Index prefetched_ = 0;
};

}  // namespace kinplace::detail
