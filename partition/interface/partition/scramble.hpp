#pragma once

#include <cstdint>

namespace kinplace::detail {

/// Hashes an integer with SplitMix64's finaliser (Steele, Lea and Flood).
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace kinplace::detail
