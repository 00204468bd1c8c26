#pragma once

#include <cstdint>
#include <vector>

#include "common/hardware/microbenchmark.hpp"
#include "common/hardware/table.hpp"
#include "common/hardware/topology.hpp"

namespace kinplace::app {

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

}  // namespace kinplace::app
