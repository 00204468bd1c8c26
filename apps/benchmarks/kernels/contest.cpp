#include "contest.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>
#include <thread>

namespace benchmark {

std::vector<double> best_seconds(const std::vector<std::function<void()>>& contestants,
                                 bool threaded) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr int least_rounds = 7;
  std::vector<double> best(contestants.size(), std::numeric_limits<double>::infinity());
  const auto least_end = Clock::now() + 500ms;
  for (int round = 0; round < least_rounds || Clock::now() < least_end; ++round) {
    for (std::size_t i = 0; i < contestants.size(); ++i) {
      std::this_thread::sleep_for(threaded ? 150ms : 0ms);
      const auto start = Clock::now();
      contestants[i]();
      best[i] = std::min(best[i], std::chrono::duration<double>(Clock::now() - start).count());
    }
  }
  return best;
}

void print_heading() {
  std::puts(
      "| Kernel | Against | Ours, ms | Peer, ms | Time ratio | Rate ratio | Our rate | Of the "
      "limit |");
  std::puts("|---|---|--:|--:|--:|--:|--:|--:|");
}

void run(const Contest& contest, const Limits& limits) {
  auto contestants = contest.theirs;
  contestants.push_back(contest.ours);
  const std::vector<double> seconds = best_seconds(contestants, contest.threads > 1);
  const double ours = seconds.back();
  const double theirs = *std::min_element(seconds.begin(), seconds.end() - 1);
  const bool computes = contest.flops > 0;
  const double rate = (computes ? contest.flops : contest.bytes) / ours;
  const double limit =
      contest.threads * (computes ? limits.peak * contest.peak_factor : limits.bandwidth);
  std::printf("| %s | %s | %.4g | %.4g | %.2f | %.2f | %.1f %s | %.0f%% |\n",
              contest.kernel.c_str(), contest.peer.c_str(), ours * 1e3, theirs * 1e3, ours / theirs,
              theirs / ours, rate / 1e9, computes ? "GFLOP/s" : "GB/s", 100 * rate / limit);
  std::fflush(stdout);
}

std::vector<double> random_values(std::size_t count, double decades, std::mt19937_64& random) {
  const auto exponents = static_cast<int>(decades * std::log2(10.0)) + 1;
  std::uniform_int_distribution<int> exponent(-exponents / 2, (exponents - 1) / 2);
  std::uniform_real_distribution<double> mantissa(-1, 1);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return std::ldexp(mantissa(random), exponent(random)); });
  return values;
}

}  // namespace benchmark
