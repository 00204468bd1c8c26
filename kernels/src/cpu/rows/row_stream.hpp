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
  /// `shared` is the factor where one reproducible factor serves all segments, else null.
  RowStream(const SimdGemm<double>& simd, const SegmentRows& rows,
            const TileFactor<double>* shared);

  /// Starts on the positions [begin, end).
  void seek(Index begin, Index end);

  /// The next rows of `segment`, or none once it or the range is used up. Segments are taken in
  /// order. The rows last until the next call.
  [[nodiscard]] RowList next(Index segment);

  /// What the next tiles will read, for the loops that use this one to step through.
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
