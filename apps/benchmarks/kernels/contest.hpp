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

/// One core's peak rates, in bytes and in double-precision operations a second.
struct Limits {
  double bandwidth = 0;
  double peak = 0;
};

/// One row of the table: a kernel against a peer. Set either `bytes` or `flops`.
struct Contest {
  std::string kernel;
  std::string peer;
  std::function<void()> ours;
  /// The ways to run the peer, of which the fastest counts.
  std::vector<std::function<void()>> theirs;
  double bytes = 0;
  double flops = 0;
  int threads = 1;
  /// The peak rate for the element type, divided by that for doubles.
  double peak_factor = 1;
};

/// Returns each function's best time over alternating rounds. If `threaded`, it pauses between
/// them, since threads spin for a while after their work.
[[nodiscard]] std::vector<double> best_seconds(
    const std::vector<std::function<void()>>& contestants, bool threaded = false);

void print_heading();
void run(const Contest& contest, const Limits& limits);

/// Returns values of either sign, with magnitudes spread evenly over `decades` around 1.
[[nodiscard]] std::vector<double> random_values(std::size_t count, double decades,
                                                std::mt19937_64& random);

/// Each of these prints the rows of one part of the table.
void run_sums(const Limits& limits, const std::string& xsum_python);
void run_groups(const Limits& limits);
void run_gemm(const Limits& limits);
void run_families(const Limits& limits);

}  // namespace benchmark
