// Short loops that measure a rank's memory, arithmetic and GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <kinplace/kernels/gemm.hpp>

#include "common/hardware/table.hpp"
#include "common/hardware/topology.hpp"
#include "common/library.hpp"
#include "kernels/workers.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

struct Microbenchmark {
  /// Does a few milliseconds of work, and returns its bytes or operations. Where there is no step,
  /// the rank rests while the others work.
  std::function<double(int thread)> step{};
  Workers workers{};
};

struct Sustained {
  double rate = 0;
  /// The processor time that the process got, in cores.
  double cores = 0;
  double rate_per_core = 0;
};

/// Collective. All ranks run each of their benchmarks at once, for `window` seconds. The benchmarks
/// take turns for some rounds, so that a brief disturbance spoils no median.
[[nodiscard]] std::vector<Sustained> sustain(const Communicator& comm,
                                             std::span<const Microbenchmark> benchmarks, int rounds,
                                             double window);

/// Of an even count, the higher of the two in the middle. There is at least one value.
[[nodiscard]] double upper_median(std::vector<double> values);

/// What a rank has of its host.
struct RankResources {
  int threads = 1;
  /// Of all ranks there.
  std::int64_t threads_on_host = 1;
  std::int64_t memory = 0;
};

/// Collective.
[[nodiscard]] RankResources resources_on(const Communicator& host, int threads);

/// The doubles in each array of each thread: enough to defeat the caches, if memory allows.
[[nodiscard]] Index stream_length(const RankResources& resources, const LastCaches& caches);

/// STREAM's three arrays for each thread. Its benchmarks must not outlive it.
class Streams {
 public:
  explicit Streams(const RankResources& resources);

  [[nodiscard]] Microbenchmark copy();
  [[nodiscard]] Microbenchmark triad();
  /// Ways to do nothing but read, of which each suits other processors.
  [[nodiscard]] std::vector<Microbenchmark> reads();

 private:
  /// The next piece of each of that thread's arrays, as three rows. They go round and round.
  MatrixView<double> next_pieces(int thread);

  Workers workers_;
  Index length_;
  std::vector<Table> arrays_;
  std::vector<Index> starts_;
};

/// Multiply-adds in registers.
[[nodiscard]] Microbenchmark peak_benchmark(int threads);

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
