// The kernel that serves each kind of Launch.
#pragma once

#include "cuda/device/combine_pieces.cuh"
#include "cuda/device/long_sums.cuh"
#include "cuda/device/multiply_strips.cuh"
#include "cuda/device/multiply_tiles.cuh"

namespace kinplace::detail::cuda {

static auto kernel_for(const CombinePieces& /*job*/) {
  return combine_pieces;
}

static auto kernel_for(const AddStrands& /*job*/) {
  return add_strands;
}

static auto kernel_for(const RoundLongSums& /*job*/) {
  return round_long_sums;
}

static auto kernel_for(const MultiplyStrips& /*job*/) {
  return multiply_strips;
}

static auto kernel_for(const MultiplyTiles& /*job*/) {
  return multiply_tiles;
}

}  // namespace kinplace::detail::cuda
