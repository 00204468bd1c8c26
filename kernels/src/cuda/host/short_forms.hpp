#pragma once

#include <span>
#include <vector>

#include <kinplace/kernels/reduce.hpp>

#include "cuda/host/device_array.hpp"

namespace kinplace::detail::cuda {

/// Combines the segments of a dense matrix on the GPU into their short forms (see Partials).
/// It is built once for a pattern of segments, and serves any number of matrices.
///
/// Segments are cut into pieces of bounded length, so one huge segment occupies the card as well
/// as a million tiny ones. The terms of a segment's pieces form a shorter segment of the next
/// level.
class ShortForms {
 public:
  ShortForms(Gpu& gpu, std::span<const Index> offsets, Index width, Op op);

  /// `values` lies in device memory.
  void combine(const double* values);

  /// The short form of one segment after another. Where a sum does not fit in two doubles, or is
  /// not finite, its first term is NaN.
  [[nodiscard]] std::vector<double> download() const;

 private:
  struct Level {
    DeviceArray<Piece> pieces;
    int lanes = 1;
  };

  [[nodiscard]] int lanes_for(std::span<const Piece> segments) const;
  /// Returns the segments of the next level.
  std::vector<Piece> add_level(std::span<const Piece> segments);

  Gpu* gpu_;
  Combine combine_;
  Index width_;
  int cols_;
  Index short_rows_;
  Index segment_count_;
  Index slot_count_;
  std::vector<Level> levels_;
  /// A short form for each slot. The segments have the first slots.
  DeviceArray<double> terms_;
};

}  // namespace kinplace::detail::cuda
