// The inner loop of a hand-written upward sweep, which is compiled twice.
#pragma once

#include <cstdint>
#include <span>

namespace benchmark {

inline constexpr int sweep_width = 8;

struct PlainLink {
  std::int32_t child = 0;
  std::int32_t parent = 0;  ///< A row of the field, or of the buffer that follows it.
  std::int32_t matrix = 0;
};

using AddLinks = void (*)(std::span<const PlainLink> links, const double* matrices, double* rows);

/// Adds each child's row, times its matrix, to its parent's row.
[[gnu::always_inline]] inline void add_links(std::span<const PlainLink> links,
                                             const double* matrices, double* rows) {
  for (const PlainLink& link : links) {
    const double* __restrict child = rows + std::int64_t{link.child} * sweep_width;
    double* __restrict parent = rows + std::int64_t{link.parent} * sweep_width;
    const double* matrix = matrices + std::int64_t{link.matrix} * sweep_width * sweep_width;
    double product[sweep_width] = {};
    for (int k = 0; k < sweep_width; ++k) {
      for (int col = 0; col < sweep_width; ++col) {
        product[col] += child[k] * matrix[k * sweep_width + col];
      }
    }
    for (int col = 0; col < sweep_width; ++col) {
      parent[col] += product[col];
    }
  }
}

/// The same loop, compiled for this very CPU with fused multiply-adds.
void add_links_tuned(std::span<const PlainLink> links, const double* matrices, double* rows);

}  // namespace benchmark
