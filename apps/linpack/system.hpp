// The random system, and how well a solution fits it.
#pragma once

#include <cstdint>
#include <span>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// Uniform from -0.5 to 0.5, by SplitMix64 of its place, so that no grid or block size changes it.
[[nodiscard]] inline double system_element(Index row, Index col) {
  auto bits = static_cast<std::uint64_t>((row << 32) + col + 1) * 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31))) * 0x1p-64;
}

void generate(Part& part);

/// Collective. |Ax - b| / (eps * (|A| |x| + |b|) * n) in the maximum norm, from elements that the
/// host generates afresh. `x` has a value for each of the rank's columns, and -1 for column n.
[[nodiscard]] double scaled_residual(const Grid& grid, std::span<const double> x);

}  // namespace kinplace::app::linpack
