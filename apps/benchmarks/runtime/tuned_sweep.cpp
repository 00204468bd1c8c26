#include "tuned_sweep.hpp"

#include <array>

namespace benchmark {

void add_links_tuned(std::span<const PlainLink> links, const double* matrices, double* rows) {
  for (const PlainLink& link : links) {
    const double* __restrict child = rows + link.child * sweep_width;
    double* __restrict parent = rows + link.parent * sweep_width;
    const double* matrix = matrices + link.matrix * sweep_width * sweep_width;
    std::array<double, sweep_width> product{};
    for (int k = 0; k < sweep_width; ++k) {
#pragma omp simd
      for (int col = 0; col < sweep_width; ++col) {
        product[col] += child[k] * matrix[k * sweep_width + col];
      }
    }
    for (int col = 0; col < sweep_width; ++col) {
      parent[col] += product[col];
    }
  }
}

}  // namespace benchmark
