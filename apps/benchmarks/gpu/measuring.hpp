#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include <kinplace/kernels.hpp>

namespace kinplace::benchmark {

/// The sizes of the problems, and how often each is run.
struct Sizes {
  Index values = Index{32} << 20;
  Index families = Index{1} << 17;
  /// The side of the matrices on the card. Those from the host have half, and cuBLAS's rate twice
  /// it.
  Index side = 4096;
  int runs = 20;
  int runs_from_host = 3;
};

/// These show only that the results are right.
inline constexpr Sizes small_sizes{
    .values = Index{32} << 10, .families = 128, .side = 128, .runs = 1, .runs_from_host = 1};

template <class Work>
double best_milliseconds(int runs, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count());
  }
  return best;
}

/// Returns random values within ±1, each divided by a random power of two below 2^`spread`.
inline std::vector<double> random_values(Index count, int spread, std::mt19937_64& random) {
  std::uniform_real_distribution<double> mantissa(-1.0, 1.0);
  std::vector<double> values(count);
  for (double& value : values) {
    value = mantissa(random);
    value = spread == 1 ? value : std::ldexp(value, -static_cast<int>(random() % spread));
  }
  return values;
}

inline bool same_bits(std::span<const double> a, std::span<const double> b) {
  return std::memcmp(a.data(), b.data(), a.size_bytes()) == 0;
}

/// Returns whether two sets of sums agree, given at most `terms` terms within ±1 in any order.
inline bool within_roundoff(std::span<const double> a, std::span<const double> b, Index terms) {
  const double tolerance = std::numeric_limits<double>::epsilon() * terms * terms;
  return std::ranges::equal(a, b, [&](double x, double y) { return std::abs(x - y) <= tolerance; });
}

/// Each of these prints a table, and returns whether all results were right.
bool compare_with_peers(const Device& cpu, const Device& gpu, const Sizes& sizes);
bool compare_with_bandwidth(const Device& cpu, const Device& gpu, const Sizes& sizes);
bool compare_from_host(const Device& cpu, const Device& gpu, const Sizes& sizes);

}  // namespace kinplace::benchmark
