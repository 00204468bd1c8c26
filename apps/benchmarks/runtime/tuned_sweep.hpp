#pragma once

#include <cstdint>
#include <span>

namespace benchmark {

inline constexpr std::int64_t sweep_width = 8;

struct PlainLink {
  std::int32_t child = 0;
  std::int32_t parent = 0;  ///< A row of the field, or of the buffers that follow it.
  std::int32_t matrix = 0;
};

/// Adds each child's row, times its matrix, to its parent's row. It is the fastest loop that we
/// found: vectorised by a pragma, and compiled for this very CPU with fused multiply-adds.
void add_links_tuned(std::span<const PlainLink> links, const double* matrices, double* rows);

}  // namespace benchmark
