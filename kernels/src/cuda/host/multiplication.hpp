// Computes segmented products on the GPU, chunk by chunk.
#pragma once

#include <algorithm>

#include "cuda/host/operands.hpp"
#include "cuda/host/products.hpp"
#include "kernels/backend.hpp"

namespace kinplace::detail::cuda {

[[nodiscard]] Engine engine_for(const Workspace& workspace, GemmMode mode);

/// Makes the chunk's rows of `x`, restricted to the columns of `panel`, available on the GPU.
template <class T>
[[nodiscard]] Input<T> chunk_rows(Stream& stream, const Located<const T>& x, const Chunk& chunk,
                                  const Panel& panel) {
  if (chunk.rows.empty()) {
    const Index top = chunk.positions == 0 ? 0 : chunk.first_position;
    return {stream, x.block(top, panel.left, chunk.positions, panel.width)};
  }
  // Consecutive rows need no list, and come from pinned memory without being packed.
  const auto is_gap = [](Index row, Index next) { return next != row + 1; };
  if (std::ranges::adjacent_find(chunk.rows, is_gap) == chunk.rows.end()) {
    return {stream, x.block(chunk.rows.front(), panel.left, chunk.positions, panel.width)};
  }
  return {stream, x.block(0, panel.left, x.view.rows(), panel.width), chunk.rows};
}

/// A chunk's rows and right-hand matrices on the GPU. The caller sets where the product goes.
template <class T>
struct ChunkFamilies {
  Input<T> rows{};
  Scratch<T> packed_factors{};
  Families<T> families{};
};

/// Copies the two operands of a product to the GPU, chunk by chunk. It must outlive the pipeline.
template <class T>
class Multiplier {
 public:
  /// There are `count` right-hand matrices, each `step` elements after the one before.
  Multiplier(const Workspace& workspace, MatrixView<const T> x, MatrixView<const T> first_factor,
             Index step, Index count);

  /// Returns the device memory that the two operands need, not counting the result.
  [[nodiscard]] Demand demand() const;

  /// Uploads a shared matrix if needed. Call it for every chunk, before Pipeline::next().
  void prepare(Pipeline& pipeline, const Panel& panel);
  [[nodiscard]] ChunkFamilies<T> bring(Stream& stream, const Chunk& chunk) const;

 private:
  [[nodiscard]] Located<const T> factor(Index segment, const Panel& panel) const;
  [[nodiscard]] Strided<const T> bring_factors(Stream& stream, const Chunk& chunk,
                                               ChunkFamilies<T>& brought) const;

  Located<const T> x_;
  Located<const T> first_factor_;
  Index step_;
  Input<T> shared_factor_;
  Index shared_left_ = -1;
};

[[nodiscard]] Multiplier<double> multiplier_for(const Workspace& workspace,
                                                const SegmentRows& rows);

/// Implements Backend::multiply.
void multiply_segments(Workspace& workspace, const SegmentRows& rows, MatrixView<double> out);

/// Computes one product, which may be larger than the GPU's memory.
template <class T>
void multiply_in_chunks(Workspace& workspace, const Product<T>& product, GemmMode mode);

}  // namespace kinplace::detail::cuda
