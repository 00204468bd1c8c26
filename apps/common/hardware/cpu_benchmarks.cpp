#include <algorithm>

#include "common/hardware/microbenchmarks.hpp"
#include "kernels/plain_simd.hpp"
#include "runtime/memory_limits.hpp"

namespace kinplace::app {
namespace {

constexpr Index piece_length = 1 << 17;
constexpr double piece_bytes = 8.0 * piece_length;

}  // namespace

RankResources resources_on(const Communicator& host, int threads) {
  return {.threads = threads,
          .threads_on_host = host.combine(std::int64_t{threads}, MPI_SUM),
          .memory = memory_share(host, memory_limits())};
}

Index stream_length(const RankResources& resources, const LastCaches& caches) {
  // STREAM's rule is that each array is four times the size of the caches in use.
  const std::int64_t cache = std::min(caches.own, caches.host / resources.threads_on_host);
  const std::int64_t wanted = std::max(4 * cache, std::int64_t{16} << 20);
  const std::int64_t bytes = std::min(wanted, resources.memory / 8 / resources.threads);
  return std::max<Index>(bytes / 8 / piece_length, 1) * piece_length;
}

Streams::Streams(const RankResources& resources)
    : workers_(resources.threads),
      length_(stream_length(resources, last_caches(allowed_cpus().front()))),
      arrays_(resources.threads),
      starts_(resources.threads) {
  // Each thread fills its own arrays, so that first touch puts them in its NUMA domain.
  workers_.share(workers_.count(), [this](int thread, WorkQueue& /*unused*/) {
    arrays_[thread] = Table(3, length_);
    std::ranges::fill(arrays_[thread].elements(), 1.5);
  });
}

MatrixView<double> Streams::next_pieces(int thread) {
  starts_[thread] = (starts_[thread] + piece_length) % length_;
  return arrays_[thread].view().block(0, starts_[thread], 3, piece_length);
}

Microbenchmark Streams::copy() {
  const auto step = [this](int thread) {
    const MatrixView<double> pieces = next_pieces(thread);
    double* a = &pieces(0, 0);
    const double* b = &pieces(1, 0);
    for (Index i = 0; i < piece_length; ++i) {
      a[i] = b[i];
    }
    return 2 * piece_bytes;
  };
  return {step, workers_};
}

Microbenchmark Streams::triad() {
  const auto step = [this](int thread) {
    const MatrixView<double> pieces = next_pieces(thread);
    double* a = &pieces(0, 0);
    const double* b = &pieces(1, 0);
    const double* c = &pieces(2, 0);
    for (Index i = 0; i < piece_length; ++i) {
      a[i] = b[i] + 3 * c[i];
    }
    return 3 * piece_bytes;
  };
  return {step, workers_};
}

std::vector<Microbenchmark> Streams::reads() {
  std::vector<Microbenchmark> benchmarks(plain_sums(std::span<const double>()).size(),
                                         {.workers = workers_});
  for (std::size_t way = 0; way < benchmarks.size(); ++way) {
    benchmarks[way].step = [this, way](int thread) {
      const MatrixView<double> pieces = next_pieces(thread);
      for (Index row = 0; row < 3; ++row) {
        plain_sums(std::span<const double>(&pieces(row, 0), piece_length))[way]();
      }
      return 3 * piece_bytes;
    };
  }
  return benchmarks;
}

Microbenchmark peak_benchmark(int threads) {
  return {[](int /*thread*/) { return saturate_arithmetic(); }, Workers(threads)};
}

}  // namespace kinplace::app
