#include <algorithm>
#include <memory>
#include <vector>

#include <kinplace/kernels/memory.hpp>

#include "common/hardware/microbenchmarks.hpp"

namespace kinplace::app {
namespace {

/// Returns numbers with full mantissas. Simple ones draw less power, and would inflate the rate.
std::vector<double> busy_numbers(Index count) {
  std::vector<double> numbers(count);
  for (Index i = 0; i < count; ++i) {
    numbers[i] = 1.0 / static_cast<double>(i % 1999 * 2 - 1999);
  }
  return numbers;
}

struct PinnedTransfer {
  PinnedTransfer(const Device& gpu, Index count)
      : on_host(count), pinned(gpu, on_host), on_card(gpu, count) {}

  std::vector<double> on_host;
  PinnedMemory pinned;
  Buffer<double> on_card;
};

}  // namespace

Microbenchmark product_benchmark(const Device& device, Index rows, Index size, GemmMode mode) {
  const auto a = std::make_shared<Buffer<double>>(device, busy_numbers(rows * size));
  const auto c = std::make_shared<Buffer<double>>(device, rows * size);
  const auto step = [=](int /*thread*/) {
    const MatrixView<double> left = row_major(a->view(), rows, size);
    gemm(device, left, left.block(0, 0, size, size), row_major(c->view(), rows, size), {mode});
    return 2 * static_cast<double>(rows * size * size);
  };
  step(0);  // The first call starts threads and libraries.
  return {step};
}

Index product_size(const Device& gpu, std::int64_t memory, double window) {
  constexpr Index largest = 4096;
  constexpr Index bytes_per_element =
      64;  // two matrices in each of two benchmarks, doubled for headroom
  Index size = 64;
  for (; size < largest && bytes_per_element * 4 * size * size <= memory; size *= 2) {
    const Microbenchmark benchmark = product_benchmark(gpu, size, size, GemmMode::reproducible);
    const double start = MPI_Wtime();
    benchmark.step(0);
    if (8 * (MPI_Wtime() - start) > window) {
      break;
    }
  }
  return size;
}

Microbenchmark transfer_benchmark(const Device& gpu, std::int64_t memory, Direction direction) {
  const Index bytes = std::clamp<Index>(memory / 16, 8, Index{64} << 20);
  const auto data = std::make_shared<PinnedTransfer>(gpu, bytes / 8);
  return {[=](int /*thread*/) {
    if (direction == Direction::to_device) {
      data->on_card.copy_from(data->on_host);
    } else {
      data->on_card.copy_to(data->on_host);
    }
    return 8 * static_cast<double>(data->on_host.size());
  }};
}

}  // namespace kinplace::app
