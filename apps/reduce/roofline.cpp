#include "reduce/roofline.hpp"

#include <algorithm>
#include <vector>

#include "common/hardware/microbenchmarks.hpp"
#include "kernels/backend.hpp"

namespace kinplace::app {
namespace {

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

RankWork count_work(const RollUp& result, Index width, const Matrices* times) {
  const auto rows = static_cast<double>(result.rows_combined);
  const auto in = static_cast<double>(width);
  const auto out = static_cast<double>(result.cells.cols());
  const std::size_t others =
      result.cells.elements().size() + (times != nullptr ? times->elements.elements().size() : 0);
  return {.bytes = 8 * (rows * in + static_cast<double>(others)),
          .operations = rows * out * (times != nullptr ? 2 * in + 1 : 1),
          .compute_seconds = result.report.compute_seconds,
          .exchange_seconds = result.report.exchange_seconds};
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

Roofline measure_roofline(const Communicator& comm, const Device& device, RankWork work) {
  measure_ceilings(comm, device, work);
  std::vector<RankWork> all(comm.is_root() ? comm.size() : 0);
  check(MPI_Gather(&work, sizeof work, MPI_BYTE, all.data(), sizeof work, MPI_BYTE, 0, comm.get()));
  return comm.is_root() ? judge_roofline(all) : Roofline{};
}

}  // namespace kinplace::app
