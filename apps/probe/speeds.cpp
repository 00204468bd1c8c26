#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "common/hardware/microbenchmarks.hpp"
#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

/// The factor by which noise may make identical ranks differ from their median.
constexpr double noise_factor = 1.12;

double middle_of(std::span<const double> sorted) {
  return sorted[sorted.size() / 2];
}

/// Returns the central range of `sorted` whose values are within noise of their own median.
std::span<const double> typical_run(std::span<const double> sorted) {
  std::span<const double> run = sorted;
  // Recentre a few times, since the overall median may lie at the edge of its cluster.
  for (int pass = 0; pass < 3; ++pass) {
    run = {std::ranges::lower_bound(sorted, middle_of(run) / noise_factor),
           std::ranges::upper_bound(sorted, middle_of(run) * noise_factor)};
  }
  return run;
}

/// Clusters values that differ only by noise, and maps each cluster's maximum to its median.
std::map<double, double> levels_of(std::span<const double> sorted) {
  std::map<double, double> levels;
  for (std::vector left{sorted}; !left.empty();) {
    const std::span<const double> part = left.back();
    left.pop_back();
    if (!part.empty()) {
      const std::span<const double> run = typical_run(part);
      levels[run.back()] = middle_of(run);
      left.emplace_back(part.data(), run.data());
      left.emplace_back(run.data() + run.size(), part.data() + part.size());
    }
  }
  return levels;
}

double to_three_digits(double value) {
  const double scale = std::pow(10.0, std::max(2 - std::floor(std::log10(value)), 0.0));
  return std::round(value * scale) / scale;
}

}  // namespace

std::vector<double> pooled_rates(std::span<const ProbedRank> ranks, double CpuRates::* rate) {
  std::map<std::tuple<int, int, std::vector<int>>, std::vector<std::size_t>> pools;
  for (std::size_t at = 0; at < ranks.size(); ++at) {
    pools[{ranks[at].first_on_host, ranks[at].threads, ranks[at].cpus}].push_back(at);
  }
  std::vector<double> rates(ranks.size());
  for (const auto& [place, members] : pools) {
    double sum = 0;
    for (const std::size_t at : members) {
      sum += ranks[at].cpu.*rate;
    }
    for (const std::size_t at : members) {
      rates[at] = sum / static_cast<double>(members.size());
    }
  }
  return rates;
}

DeviceRates device_rates(std::span<const ProbedRank> ranks, DeviceKind device) {
  if (device == DeviceKind::cpu) {
    return {pooled_rates(ranks, &CpuRates::triad), pooled_rates(ranks, &CpuRates::gemm)};
  }
  DeviceRates rates;
  for (const ProbedRank& rank : ranks) {
    rates.bytes.push_back(rank.gpu->to_device);
    rates.operations.push_back(rank.gpu->gemm);
  }
  return rates;
}

std::vector<double> relative_speeds(std::span<const ProbedRank> ranks, DeviceKind device) {
  const DeviceRates rates = device_rates(ranks, device);
  const double balance = upper_median(rates.bytes) / upper_median(rates.operations);
  std::vector<double> speeds(ranks.size());
  for (std::size_t at = 0; at < ranks.size(); ++at) {
    const double departure = rates.bytes[at] / rates.operations[at] / balance;
    const double noise = std::clamp(departure, 1 / bandwidth_noise, bandwidth_noise);
    speeds[at] = rates.operations[at] * std::sqrt(departure / noise);
  }
  std::vector<double> sorted = speeds;
  std::ranges::sort(sorted);
  const std::map<double, double> levels = levels_of(sorted);
  const double typical = middle_of(typical_run(sorted));
  for (double& speed : speeds) {
    speed = to_three_digits(levels.lower_bound(speed)->second / typical);
  }
  return speeds;
}

}  // namespace kinplace::app
