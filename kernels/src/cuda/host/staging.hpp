// Moves rows between the caller's views, which have any strides, and dense matrices on the GPU.
#pragma once

#include "cuda/host/chunks.hpp"
#include "cuda/host/device_array.hpp"

namespace kinplace::detail::cuda {

/// The row of each of the chunk's positions, multiplied by its factor if there are factors.
[[nodiscard]] DeviceArray<double> stage_rows(Gpu& gpu, const SegmentRows& rows, const Chunk& chunk);

/// Fills `out`, which has columns, and makes its NaNs canonical.
void download_rows(const DeviceArray<double>& values, MatrixView<double> out);

}  // namespace kinplace::detail::cuda
