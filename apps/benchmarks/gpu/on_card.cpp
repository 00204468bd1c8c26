// Compares the kernels with CUB and cuBLAS on data that stays on the GPU. Each time covers a whole
// call, until the host knows that it is done.
#include <cstdio>
#include <string>

#include "measuring.hpp"
#include "peers.hpp"

namespace kinplace::benchmark {
namespace {

struct Outcome {
  std::string name;
  double ours = 0;  ///< The time in milliseconds.
  double peer = 0;
  /// Whether our result has the CPU's bits, and the peer's is within roundoff of it.
  bool right = false;
};

bool print(const Outcome& outcome, double ratio, const char* kind, double target, bool met) {
  std::printf("%-42s %8.3f %8.3f  ratio %5.2f  %s %.1f  %-6s  %s\n", outcome.name.c_str(),
              outcome.ours, outcome.peer, ratio, kind, target, met ? "met" : "MISSED",
              outcome.right ? "same bits as the CPU" : "DIFFERENT");
  std::fflush(stdout);
  return outcome.right;
}

bool print_time_ratio(const Outcome& outcome, double most) {
  const double ratio = outcome.ours / outcome.peer;
  return print(outcome, ratio, "of its time, at most ", most, ratio <= most);
}

bool print_rate_ratio(const Outcome& outcome, double least) {
  const double ratio = outcome.peer / outcome.ours;
  return print(outcome, ratio, "of its rate, at least", least, ratio >= least);
}

Outcome time_sum(const Device& cpu, const Device& gpu, const Sizes& sizes, int decades,
                 std::mt19937_64& random) {
  const Index count = sizes.values;
  const std::vector<double> values = random_values(count, 1 + decades * 10 / 3, random);
  const Buffer x(gpu, values);
  const auto peer = peer_sum(gpu, x.view());
  double ours = 0;
  double theirs = 0;
  Outcome outcome{"exact sum, " + std::to_string(count >> 10) + "K, " + std::to_string(decades) +
                      " decades / CUB",
                  best_milliseconds(sizes.runs, [&] { ours = reduce(gpu, x.view(), Op::sum); }),
                  best_milliseconds(sizes.runs, [&] { theirs = peer(); })};
  const double expected = reduce(cpu, values, Op::sum);
  outcome.right =
      same_bits({&ours, 1}, {&expected, 1}) && within_roundoff({&theirs, 1}, {&expected, 1}, count);
  return outcome;
}

/// Times `ours` and `peer`, which both fill `out`, and checks each result against `expected`.
Outcome time_both(const std::string& name, int runs, const std::function<void()>& ours,
                  const std::function<void()>& peer, Buffer<double>& out,
                  std::span<const double> expected, Index inner) {
  Outcome outcome{name, best_milliseconds(runs, ours)};
  outcome.right = same_bits(out.to_vector(), expected);
  out.copy_from(std::vector<double>(expected.size()));
  outcome.peer = best_milliseconds(runs, peer);
  outcome.right = outcome.right && within_roundoff(out.to_vector(), expected, inner);
  return outcome;
}

Outcome time_product(const Device& cpu, const Device& gpu, const Sizes& sizes,
                     std::mt19937_64& random) {
  const Index n = sizes.side;
  const std::vector<double> values = random_values(2 * n * n, 1, random);
  const auto half = [n](std::span<const double> all, Index which) {
    return row_major(all.subspan(which * n * n, n * n), n, n);
  };
  std::vector<double> expected(n * n);
  gemm(cpu, half(values, 0), half(values, 1), row_major(expected, n, n));

  const Buffer operands(gpu, values);
  Buffer<double> out(gpu, n * n);
  const auto a = half(operands.view(), 0);
  const auto b = half(operands.view(), 1);
  const auto c = row_major(out.view(), n, n);
  return time_both(
      "reproducible GEMM, n = " + std::to_string(n) + " / cuBLAS", sizes.runs,
      [&] { gemm(gpu, a, b, c); }, peer_product(a, b, c), out, expected, n);
}

Outcome time_families(const Device& cpu, const Device& gpu, const Sizes& sizes,
                      std::mt19937_64& random) {
  const Index count = sizes.families;
  constexpr Index side = 32;
  std::vector<Index> offsets{0};
  while (std::ssize(offsets) <= count) {
    offsets.push_back(offsets.back() + 1 + static_cast<Index>(random() % 8));
  }
  const Segments families{offsets};
  const Index rows = offsets.back();
  const auto multiply = [&](const Device& on, std::span<const double> x, std::span<const double> w,
                            std::span<double> y) {
    gemm_segments(on, row_major(x, rows, side), families,
                  transposed(Factors::each(w, count, side, side)), row_major(y, rows, side));
  };
  const std::vector<double> host_x = random_values(rows * side, 1, random);
  const std::vector<double> host_w = random_values(count * side * side, 1, random);
  std::vector<double> expected(rows * side);
  multiply(cpu, host_x, host_w, expected);

  const Buffer x(gpu, host_x);
  const Buffer w(gpu, host_w);
  Buffer<double> y(gpu, rows * side);
  return time_both(
      std::to_string(count) + " families of 1 to 8 / cuBLAS grouped", sizes.runs,
      [&] { multiply(gpu, x.view(), w.view(), y.view()); },
      peer_families(gpu, families, row_major(x.view(), rows, side), w.view(),
                    row_major(y.view(), rows, side)),
      y, expected, side);
}

/// Prints cuBLAS's DGEMM rate. scripts/gpu-check parses this line to compare LINPACK with it.
void print_peer_rate(const Device& gpu, const Sizes& sizes, std::mt19937_64& random) {
  const Index n = 2 * sizes.side;
  const Buffer values(gpu, random_values(n * n, 1, random));
  Buffer<double> out(gpu, n * n);
  const auto a = row_major(values.view(), n, n);
  const double milliseconds = best_milliseconds(5, peer_product(a, a, row_major(out.view(), n, n)));
  std::printf("cublasDgemm, n = %d: %.0f GFLOP/s\n", static_cast<int>(n),
              2e-6 * n * n * n / milliseconds);
  std::fflush(stdout);
}

}  // namespace

bool compare_with_peers(const Device& cpu, const Device& gpu, const Sizes& sizes) {
  std::mt19937_64 random(1);
  print_peer_rate(gpu, sizes, random);
  std::printf("\nOn the card, best of %-21d %8s %8s\n", sizes.runs, "our ms", "peer ms");
  bool right = print_time_ratio(time_sum(cpu, gpu, sizes, 0, random), 1.3);
  right = print_time_ratio(time_sum(cpu, gpu, sizes, 60, random), 1.3) && right;
  right = print_rate_ratio(time_product(cpu, gpu, sizes, random), 0.7) && right;
  return print_rate_ratio(time_families(cpu, gpu, sizes, random), 1.0) && right;
}

}  // namespace kinplace::benchmark
