#include <algorithm>
#include <numeric>
#include <optional>
#include <stdexcept>

#include <cblas.h>

#include <kinplace/kernels.hpp>

#include "contest.hpp"
#include "xsum_peer.hpp"

namespace benchmark {
namespace {

using namespace kinplace;

constexpr Index count = 32 << 20;
constexpr double bytes = 8.0 * count;

/// Returns values that nearly all cancel, so that the sum cannot be rounded from a fast estimate.
std::vector<double> cancelling_values(std::mt19937_64& random) {
  std::vector<double> values = random_values(count, 600, random);
  for (Index i = 0; i < count; i += 2) {
    values[i + 1] = i < 8 ? 1e-200 * static_cast<double>(i + 1) : -values[i];
    values[i] = i < 8 ? 1e-250 : values[i];
  }
  std::ranges::shuffle(values, random);
  return values;
}

void run_sum(const std::string& name, const std::vector<double>& values,
             const std::optional<XsumPeer>& xsum, const Limits& limits) {
  const Device device = Device::cpu(1);
  const auto ours = [&] { keep(reduce(device, values, Op::sum)); };
  run({name, "plain vectorised sum", ours, plain_sums(values), bytes}, limits);
  if (xsum) {
    if (xsum->sum(values) != reduce(device, values, Op::sum)) {
      throw std::runtime_error(name + ": xsum gives another result");
    }
    run({name, "xsum", ours, {[&] { keep(xsum->sum()); }}, bytes}, limits);
  }
}

void run_short_segments(const Device& device, const std::vector<double>& x, const Limits& limits) {
  std::mt19937_64 random(2);
  std::vector<Index> offsets{0};
  while (offsets.back() + 20 <= count) {
    offsets.push_back(offsets.back() + std::uniform_int_distribution<Index>(2, 20)(random));
  }
  std::vector<double> out(offsets.size() - 1);
  const auto plain = [&] {
    for (std::size_t segment = 0; segment < out.size(); ++segment) {
      out[segment] = std::accumulate(&x[offsets[segment]], x.data() + offsets[segment + 1], 0.0);
    }
  };
  run({"segments of 2 to 20",
       "plain loop",
       [&] { reduce(device, x, Segments{offsets}, Op::sum, out); },
       {plain},
       bytes + 16.0 * static_cast<double>(out.size())},
      limits);
}

void run_keys(const Device& device, const std::vector<double>& x, const Limits& limits) {
  constexpr std::int32_t key_count = 1 << 20;
  std::mt19937_64 random(3);
  std::vector<std::int32_t> keys(count / 4);
  std::ranges::generate(keys, [&] { return random() % key_count; });
  const KeyPattern pattern(keys, key_count);
  std::vector<double> out(key_count);
  const auto plain = [&] {
    std::ranges::fill(out, 0);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      out[keys[i]] += x[i];
    }
  };
  run({"8M values by 1M keys, pattern reused",
       "plain scatter",
       [&] { reduce(device, std::span(x).first(keys.size()), pattern, Op::sum, out); },
       {plain},
       12.0 * static_cast<double>(keys.size())},
      limits);
}

}  // namespace

void run_sums(const Limits& limits, const std::string& xsum_python) {
  std::optional<XsumPeer> xsum;
  if (!xsum_python.empty()) {
    xsum.emplace(xsum_python);
  }
  std::mt19937_64 random(1);
  const std::vector<double> x = random_values(count, 0, random);
  const std::vector<double> y = random_values(count, 60, random);
  run_sum("sum, 32M, uniform", x, xsum, limits);
  run_sum("sum, 32M, 60 decades", y, xsum, limits);
  run_sum("sum, 32M, cancelling over 600 decades", cancelling_values(random), xsum, limits);

  const Device device = Device::cpu(1);
  openblas_set_num_threads(1);
  run({"dot, 32M",
       "OpenBLAS ddot",
       [&] { keep(dot(device, x, y)); },
       {[&] { keep(cblas_ddot(count, x.data(), 1, y.data(), 1)); }},
       2 * bytes},
      limits);
  const std::vector<float> floats(x.begin(), x.end());
  run({"sum, 32M floats", "plain vectorised sum", [&] { keep(reduce(device, floats, Op::sum)); },
       plain_sums(floats), bytes / 2},
      limits);
  run({"argmax, 32M", "plain vectorised sum", [&] { keep(argmax(device, x)); }, plain_sums(x),
       bytes},
      limits);
}

void run_groups(const Limits& limits) {
  std::mt19937_64 random(1);
  const std::vector<double> x = random_values(count, 0, random);
  const Device device = Device::cpu(1);
  run_short_segments(device, x, limits);
  run_keys(device, x, limits);
  constexpr Index rows = 8192;
  std::vector<double> out(rows);
  const auto matrix = row_major(x, rows, count / rows);
  for (const Each each : {Each::row, Each::column}) {
    const auto results = std::span(out).first(each == Each::row ? rows : matrix.cols());
    run({each == Each::row ? "row sums, 8192 x 4096" : "column sums, 8192 x 4096",
         "plain vectorised sum", [&] { reduce(device, matrix, each, Op::sum, results); },
         plain_sums(x), bytes},
        limits);
  }
}

}  // namespace benchmark
