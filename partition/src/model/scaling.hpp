#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "partition/hierarchy_data.hpp"
#include "partition/parts/peers.hpp"

namespace kinplace::detail {

/// Weights scaled to integers: the given weights times 10^`places`.
struct ScaledWeights {
  std::vector<Weight> weights;
  int places = 0;
  bool rounded = false;
};

/// Scales finite, non-negative weights by the least power of ten, up to 10^9, that makes them all
/// whole, and rounds what is left to nearest. Two cases take another power: a greater one where the
/// mean weight would keep fewer than three digits, and a lesser one where the sum would reach 2^62.
/// Given the `child_offsets` of families, that sum counts each weight children + 1 times.
/// Among several `peers` it is collective, and scales the weights of all as one list.
[[nodiscard]] ScaledWeights scale_weights(std::span<const double> given,
                                          std::span<const std::int64_t> child_offsets = {},
                                          const Peers& peers = Peers::alone());

}  // namespace kinplace::detail
