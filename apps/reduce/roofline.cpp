#include "reduce/roofline.hpp"

#include <algorithm>
#include <vector>

#include "common/hardware/microbenchmarks.hpp"
#include "kernels/backend.hpp"

namespace kinplace::app {
namespace {

/// Counts the rows that this rank's reduction reads, multiplies and combines: each once per family
/// that it is in, and once more if the total needs a pass of its own.
Index rows_combined(const PlannedShare& share, Over over, bool has_matrix_per_family) {
  const Index entities = std::ssize(share.distribution.entities());
  if (over == Over::subtree) {
    return entities;
  }
  const std::vector<Link> links = share.distribution.parent_links();
  const bool has_shared_children =
      std::ranges::adjacent_find(links, {}, &Link::from) != links.end();
  return has_matrix_per_family ? std::ssize(links)
                               : entities + (has_shared_children ? std::ssize(links) : 0);
}

/// Collective.
void measure_ceilings(const Communicator& comm, const Device& device, RankWork& work) {
  constexpr int rounds = 3;
  constexpr double window = 0.06;
  const Communicator host = Communicator::on_host(comm.get());
  const RankResources resources = resources_on(host, device.backend().threads());
  std::optional<Streams> streams;
  // The first benchmark measures arithmetic, and the others measure bandwidth.
  std::vector<Microbenchmark> benchmarks = comm.together([&]() -> std::vector<Microbenchmark> {
    if (device.kind() == DeviceKind::cuda) {
      const std::int64_t memory = device.backend().free_bytes() / host.size();
      const Index size = product_size(device, memory, window);
      return {product_benchmark(device, size, size, GemmMode::vendor),
              transfer_benchmark(device, memory, Direction::to_device)};
    }
    std::vector<Microbenchmark> all = streams.emplace(resources).reads();
    all.insert(all.begin(), {peak_benchmark(resources.threads), streams->triad()});
    return all;
  });
  benchmarks.resize(comm.combine(std::int64_t{std::ssize(benchmarks)}, MPI_MAX));
  const std::vector<Sustained> seen = sustain(comm, benchmarks, rounds, window);
  work.arithmetic_ceiling = seen.front().rate;
  work.memory_ceiling = std::ranges::max(std::span(seen).subspan(1), {}, &Sustained::rate).rate;
}

double part_of(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

}  // namespace

RankWork count_work(const PlannedShare& share, Over over, Index width,
                    const std::optional<Factors>& times, const ReduceReport& report) {
  const auto rows = static_cast<double>(rows_combined(share, over, times && !times->is_shared()));
  const auto results = static_cast<double>(share.distribution.parents().size());
  const auto in = static_cast<double>(width);
  const double out = times ? static_cast<double>(times->cols()) : in;
  const double matrices = times ? static_cast<double>(times->count()) : 0;
  return {.bytes = 8 * (rows * in + matrices * in * out + results * out),
          .operations = rows * out * (times ? 2 * in + 1 : 1),
          .compute_seconds = report.compute_seconds,
          .exchange_seconds = report.exchange_seconds};
}

Roofline judge_roofline(std::span<const RankWork> ranks) {
  Roofline verdict;
  double computing = 0;
  double end = 0;
  for (const RankWork& rank : ranks) {
    verdict.bytes += rank.bytes;
    verdict.operations += rank.operations;
    computing += rank.compute_seconds;
    end = std::max(end, rank.compute_seconds + rank.exchange_seconds);
  }
  const auto slowest = std::ranges::max_element(ranks, {}, &RankWork::compute_seconds);
  const double seconds = slowest->compute_seconds;
  verdict.rank = static_cast<int>(slowest - ranks.begin());
  verdict.lag = std::max(part_of(seconds * static_cast<double>(ranks.size()), computing), 1.0);
  verdict.memory_ceiling = slowest->memory_ceiling;
  verdict.arithmetic_ceiling = slowest->arithmetic_ceiling;
  verdict.memory_share = part_of(slowest->bytes, seconds * slowest->memory_ceiling);
  verdict.arithmetic_share = part_of(slowest->operations, seconds * slowest->arithmetic_ceiling);
  verdict.communication_share = ranks.size() > 1 ? part_of(end - seconds, end) : 0;
  if (verdict.communication_share > 0.5) {
    verdict.limit = Bottleneck::communication;
  } else if (verdict.arithmetic_share > verdict.memory_share) {
    verdict.limit = Bottleneck::arithmetic;
  }
  return verdict;
}

void report_roofline(const PlannedShare& share, const ReduceFiles& files, RankWork work) {
  const Communicator& comm = share.comm;
  measure_ceilings(comm, *files.device, work);
  std::vector<RankWork> all(comm.is_root() ? comm.size() : 0);
  check(MPI_Gather(&work, sizeof work, MPI_BYTE, all.data(), sizeof work, MPI_BYTE, 0, comm.get()));
  comm.together([&] {
    if (comm.is_root()) {
      files.on_roofline(judge_roofline(all));
    }
  });
}

}  // namespace kinplace::app
