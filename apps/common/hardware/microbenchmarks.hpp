// Short loops that measure a rank's memory, arithmetic and GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <kinplace/kernels/gemm.hpp>
#include <kinplace/runtime/table.hpp>

#include "common/hardware/topology.hpp"
#include "common/library.hpp"
#include "kernels/workers.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

struct Microbenchmark {
  /// Works for a few milliseconds and returns the bytes or operations. If empty, the rank idles.
  std::function<double(int thread)> step{};
  Workers workers{};
};

struct Sustained {
  double rate = 0;
  /// The process's CPU time divided by the wall time.
  double cores = 0;
  double rate_per_core = 0;
};

/// Collective. Runs each benchmark on all ranks at once for `window` seconds, and returns its
/// median rates over `rounds`. The benchmarks alternate, so a brief disturbance spoils no median.
[[nodiscard]] std::vector<Sustained> sustain(const Communicator& comm,
                                             std::span<const Microbenchmark> benchmarks, int rounds,
                                             double window);

/// Returns the median of one or more values. For an even count it is the higher middle value.
[[nodiscard]] double upper_median(std::vector<double> values);

/// The threads and the bytes of memory that one rank may use.
struct RankResources {
  int threads = 1;
  /// The threads of all ranks on this host together.
  std::int64_t threads_on_host = 1;
  std::int64_t memory = 0;
};

/// Collective.
[[nodiscard]] RankResources resources_on(const Communicator& host, int threads);

/// Returns the length of each thread's arrays: large enough to exceed the caches, if memory allows.
[[nodiscard]] Index stream_length(const RankResources& resources, const LastCaches& caches);

/// The three STREAM arrays of each thread. The benchmarks that it returns must not outlive it.
class Streams {
 public:
  explicit Streams(const RankResources& resources);

  [[nodiscard]] Microbenchmark copy();
  [[nodiscard]] Microbenchmark triad();
  /// Returns several read-only benchmarks, since the fastest way to read depends on the processor.
  [[nodiscard]] std::vector<Microbenchmark> reads();

 private:
  /// Returns the next piece of each of the thread's arrays as three rows, wrapping at the end.
  MatrixView<double> next_pieces(int thread);

  Workers workers_;
  Index length_;
  std::vector<Table> arrays_;
  std::vector<Index> starts_;
};

/// Returns a benchmark of peak arithmetic: multiply-adds on registers.
[[nodiscard]] Microbenchmark peak_benchmark(int threads);

/// Returns a GEMM benchmark in device memory: a `rows` x `size` times a `size` x `size` matrix.
[[nodiscard]] Microbenchmark product_benchmark(const Device& device, Index rows, Index size,
                                               GemmMode mode);

/// Returns a square GEMM size that saturates a GPU, within `memory` bytes and `window` seconds.
[[nodiscard]] Index product_size(const Device& gpu, std::int64_t memory, double window);

enum class Direction { to_device, from_device };

/// Returns a benchmark of copies between pinned memory and a GPU, using a small part of `memory`.
[[nodiscard]] Microbenchmark transfer_benchmark(const Device& gpu, std::int64_t memory,
                                                Direction direction);

}  // namespace kinplace::app
