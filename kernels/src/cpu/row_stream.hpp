#pragma once

#include <vector>

#include <hwy/aligned_allocator.h>

#include "backend.hpp"
#include "cpu/simd_gemm.hpp"
#include "cpu/simd_reduce.hpp"

namespace kinplace::detail {

/// Room for a factor in the layout of SimdGemm::pack.
class PackedFactor {
 public:
  PackedFactor(const SimdGemm& simd, const SegmentRows& rows);

  [[nodiscard]] double* data() const { return elements_.get(); }

 private:
  hwy::AlignedFreeUniquePtr<double[]> elements_;
};

/// Produces the rows of SegmentRows for one thread, a tile at a time, so that products are used
/// while they are in the cache and never all stored.
class RowStream {
 public:
  /// `shared` is the packed factor where one reproducible factor serves all segments, else null.
  RowStream(const SimdGemm& simd, const SegmentRows& rows, const PackedFactor* shared);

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

  SimdGemm simd_;
  const SegmentRows& rows_;
  const PackedFactor* shared_;
  std::optional<PackedFactor> own_;
  Index packed_segment_ = -1;

  Index tile_capacity_;
  Index product_stride_;
  std::vector<const double*> inputs_;
  std::vector<double> copies_;
  hwy::AlignedFreeUniquePtr<double[]> product_elements_;
  std::vector<const double*> products_;

  Index position_ = 0;
  Index end_ = 0;
  Index tile_begin_ = 0;
  Index tile_end_ = 0;

  std::vector<const double*> lines_;
  Lookahead ahead_;
  Index prefetched_ = 0;
};

}  // namespace kinplace::detail
