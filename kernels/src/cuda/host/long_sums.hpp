#pragma once

#include <span>
#include <vector>

#include "cuda/host/device_array.hpp"

namespace kinplace::detail::cuda {

/// One column of one segment.
struct Cell {
  Index segment = 0;
  Index col = 0;
};

/// A dense matrix in device memory, with the offsets of its segments in host memory.
struct DeviceRows {
  const double* values = nullptr;
  Index width = 0;
  std::span<const Index> offsets{};
};

/// The exact sums of the cells for which two doubles were not enough, held on the GPU.
class LongSums {
 public:
  /// Device memory for a cell, apart from a small fraction of its values' size.
  static constexpr Index cell_bytes = sizeof(LongSum) + sizeof(Strand) + sizeof(double);

  /// There is at least one cell. Those of a segment should stand together.
  LongSums(Gpu& gpu, const DeviceRows& rows, std::span<const Cell> cells);

  [[nodiscard]] std::vector<double> rounded() const;
  [[nodiscard]] std::vector<LongSum> unrounded() const;

 private:
  Gpu* gpu_;
  DeviceArray<LongSum> sums_;
};

}  // namespace kinplace::detail::cuda
