#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "common/hardware/microbenchmarks.hpp"
#include "partition/text/messages.hpp"
#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

struct Fault {
  int rank = 0;
  /// The measured value as a fraction of the expected one.
  double part = 0;
  std::string words{};
};

using Faults = std::vector<Fault>;

Faults slow_nodes(std::span<const ProbedRank> ranks, DeviceKind device) {
  constexpr double slow = 0.75;
  const DeviceRates rates = device_rates(ranks, device);
  const double typical_bytes = upper_median(rates.bytes);
  const double typical_operations = upper_median(rates.operations);
  Faults faults;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const double bytes = rates.bytes[rank] / typical_bytes;
    const double operations = rates.operations[rank] / typical_operations;
    if (const double least = std::min(bytes * bandwidth_noise, operations); least < slow) {
      faults.push_back(
          {rank, least,
           fmt::format("has {:.0f}% of the typical rank's {} and {:.0f}% of its GEMM rate; plan "
                       "with the probe's machine file, or leave it out",
                       100 * bytes, device == DeviceKind::cuda ? "copy to the GPU" : "triad",
                       100 * operations)});
    }
  }
  return faults;
}

/// Returns each rank's share of its `units` (CPUs or cores). One that n ranks may use counts 1/n.
std::vector<double> fair_parts(std::span<const ProbedRank> ranks,
                               std::vector<int> ProbedRank::* units) {
  const auto distinct = [units](const ProbedRank& rank) {
    return std::set((rank.*units).begin(), (rank.*units).end());
  };
  std::map<std::pair<int, int>, int> users;
  for (const ProbedRank& rank : ranks) {
    for (const int unit : distinct(rank)) {
      ++users[{rank.first_on_host, unit}];
    }
  }
  std::vector<double> parts;
  for (const ProbedRank& rank : ranks) {
    double& part = parts.emplace_back();
    for (const int unit : distinct(rank)) {
      part += 1.0 / users[{rank.first_on_host, unit}];
    }
  }
  return parts;
}

Faults shared_cores(std::span<const ProbedRank> ranks) {
  constexpr double whole = 1 - 1e-6;  // allows for rounding in sums such as 1/3 + 1/3 + 1/3
  const std::vector<double> cpus = fair_parts(ranks, &ProbedRank::cpus);
  const std::vector<double> cores = fair_parts(ranks, &ProbedRank::cores);
  Faults faults;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    if (const double part = std::min(cpus[rank] / ranks[rank].threads, cores[rank]); part < whole) {
      faults.push_back(
          {rank, part,
           fmt::format("has {:.0f}% of a core for each thread, since other ranks may run there; "
                       "start fewer ranks or threads, or bind the ranks to cores of their own",
                       100 * part)});
    }
  }
  return faults;
}

/// Finds the ranks that got less CPU time than sharing cores with other ranks explains.
Faults busy_cores(std::span<const ProbedRank> ranks) {
  constexpr double busy = 0.75;
  const std::vector<double> shares = pooled_rates(ranks, &CpuRates::time_share);
  const std::vector<double> cpus = fair_parts(ranks, &ProbedRank::cpus);
  Faults faults;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const double due = std::min(cpus[rank] / ranks[rank].threads, 1.0);
    if (const double share = shares[rank]; share < busy * due) {
      faults.push_back(
          {rank, share / due,
           fmt::format("ran for only {:.0f}% of the time; look for other processes on its cores, "
                       "or a CPU quota",
                       100 * share)});
    }
  }
  return faults;
}

Faults slow_blas(std::span<const ProbedRank> ranks) {
  Faults faults;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    // If our own GEMM is not much faster, the peak is out of reach and the BLAS is not to blame.
    const CpuRates& rates = ranks[rank].cpu;
    if (rates.blas_share < 0.5 && rates.blas < 0.75 * rates.gemm) {
      faults.push_back(
          {rank, rates.blas_share,
           fmt::format("gets {:.1f} GFLOP/s from {}, of a peak of {:.1f}; unset OPENBLAS_CORETYPE, "
                       "or install an OpenBLAS that knows this CPU",
                       rates.blas / 1e9, ranks[rank].blas_name, rates.peak / 1e9)});
    }
  }
  return faults;
}

}  // namespace

std::vector<ProbeFinding> findings_in(std::span<const ProbedRank> ranks, DeviceKind device) {
  std::vector<ProbeFinding> findings;
  const auto add = [&](const char* kind, const Faults& faults) {
    if (faults.empty()) {
      return;
    }
    const Fault& worst = *std::ranges::min_element(faults, {}, &Fault::part);
    ProbeFinding& finding = findings.emplace_back();
    finding.kind = kind;
    finding.message =
        fmt::format("rank {} on {}{} {}", worst.rank, in_quotes(ranks[worst.rank].host),
                    and_more(std::ssize(faults)), worst.words);
    for (const Fault& fault : faults) {
      finding.ranks.push_back(fault.rank);
    }
  };
  add("slow_node", slow_nodes(ranks, device));
  add("shared_cores", shared_cores(ranks));
  add("busy_cores", busy_cores(ranks));
  add("slow_blas", slow_blas(ranks));
  return findings;
}

}  // namespace kinplace::app
