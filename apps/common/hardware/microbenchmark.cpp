#include <algorithm>
#include <chrono>
#include <ctime>
#include <numeric>

#include "common/hardware/microbenchmarks.hpp"

namespace kinplace::app {
namespace {

Sustained run_window(const Microbenchmark& benchmark, double window) {
  // Only the main thread may call MPI_Wtime.
  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const std::clock_t used_before = std::clock();
  std::vector<double> rates(benchmark.workers.count());
  benchmark.workers.share(benchmark.workers.count(), [&](int thread, WorkQueue& /*unused*/) {
    double work = benchmark.step(thread);
    while (elapsed() < window) {
      work += benchmark.step(thread);
    }
    rates[thread] = work / elapsed();
  });
  const std::clock_t ticks = std::max<std::clock_t>(std::clock() - used_before, 1);
  const double cores = static_cast<double>(ticks) / CLOCKS_PER_SEC / elapsed();
  const double rate = std::accumulate(rates.begin(), rates.end(), 0.0);
  return {rate, cores, rate / cores};
}

Sustained medians_of(const std::vector<Sustained>& turns) {
  const auto median = [&](double Sustained::* figure) {
    std::vector<double> values(turns.size());
    std::ranges::transform(turns, values.begin(), figure);
    return upper_median(std::move(values));
  };
  return {median(&Sustained::rate), median(&Sustained::cores), median(&Sustained::rate_per_core)};
}

}  // namespace

std::vector<Sustained> sustain(const Communicator& comm, std::span<const Microbenchmark> benchmarks,
                               int rounds, double window) {
  std::vector<std::vector<Sustained>> turns(benchmarks.size(), std::vector<Sustained>(rounds));
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t at = 0; at < benchmarks.size(); ++at) {
      // together() waits for all ranks, so they start the next benchmark at the same time.
      comm.together([&] {
        if (benchmarks[at].step) {
          turns[at][round] = run_window(benchmarks[at], window);
        }
      });
    }
  }
  std::vector<Sustained> medians(benchmarks.size());
  std::ranges::transform(turns, medians.begin(), medians_of);
  return medians;
}

double upper_median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace kinplace::app
