// Benchmarks that go through a Device. Each owns its data.
#pragma once

#include <cstdint>

#include <kinplace/kernels/gemm.hpp>

#include "common/hardware/microbenchmark.hpp"

namespace kinplace::app {

/// A matrix of `rows` x `size` times one of `size` x `size`, in the device's memory.
[[nodiscard]] Microbenchmark product_benchmark(const Device& device, Index rows, Index size,
                                               GemmMode mode);

/// The size at which square products fill a GPU, as far as `memory` and `window` seconds allow.
[[nodiscard]] Index product_size(const Device& gpu, std::int64_t memory, double window);

enum class Direction { to_device, from_device };

/// Copies between pinned memory and a GPU, of which it takes a small part of `memory`.
[[nodiscard]] Microbenchmark transfer_benchmark(const Device& gpu, std::int64_t memory,
                                                Direction direction);

}  // namespace kinplace::app
