#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "kernels/plain_simd.hpp"

namespace benchmark {

using kinplace::detail::keep;
using kinplace::detail::plain_sums;
using kinplace::detail::saturate_arithmetic;

/// What one core of this machine can do, in bytes and in operations on doubles, a second.
struct Limits {
  double bandwidth = 0;
  double peak = 0;
};

/// One row of the table. A contest has bytes or flops.
struct Contest {
  std::string kernel;
  std::string peer;
  std::function<void()> ours;
  /// Ways to run the peer. The fastest counts.
  std::vector<std::function<void()>> theirs;
  double bytes = 0;
  double flops = 0;
  int threads = 1;
  /// The peak for the element type, over that for doubles.
  double peak_factor = 1;
};

/// The best time of each contestant, over rounds in which they take turns. They get a pause
/// between them if they have threads, which spin for a while after their work.
[[nodiscard]] std::vector<double> best_seconds(
    const std::vector<std::function<void()>>& contestants, bool threaded = false);

void print_heading();
void run(const Contest& contest, const Limits& limits);

/// Of either sign, with magnitudes spread evenly over the decades around 1.
[[nodiscard]] std::vector<double> random_values(std::size_t count, double decades,
                                                std::mt19937_64& random);

/// Prints the rows of that part of the table.
void run_sums(const Limits& limits, const std::string& xsum_python);
void run_groups(const Limits& limits);
void run_gemm(const Limits& limits);
void run_families(const Limits& limits);

}  // namespace benchmark
