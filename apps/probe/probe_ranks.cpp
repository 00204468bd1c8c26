#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>
#include <unistd.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "common/hardware/microbenchmarks.hpp"
#include "common/hardware/visible_gpus.hpp"
#include "kernels/backend.hpp"
#include "kernels/plain_simd.hpp"
#include "partition/text/messages.hpp"
#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

constexpr int probe_rounds = 5;
constexpr int cpu_benchmark_count = 5;

ProbedRank describe_rank(const Communicator& comm, const Communicator& host,
                         const RankResources& resources) {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  ProbedRank own{.host = printable(name.data()),
                 .first_on_host = host.broadcast(comm.rank()),
                 .cpus = allowed_cpus(),
                 .threads = resources.threads,
                 .memory = resources.memory,
                 .blas_name = describe_blas()};
  const auto [devices, labels] = visible_gpus();
  own.gpu_key =
      devices + (labels && !labels->empty() ? (*labels)[host.rank() % labels->size()] : "");
  std::ranges::transform(own.cpus, std::back_inserter(own.cores), core_of);
  return own;
}

CpuRates measure_cpu(const Communicator& comm, const Device& cpu, const RankResources& resources,
                     double window) {
  constexpr Index size = 576;  // whole tiles for every instruction set
  const Index rows = size * resources.threads;
  std::optional<Streams> streams;
  const auto benchmarks = comm.together([&] {
    streams.emplace(resources);
    return std::array<Microbenchmark, cpu_benchmark_count>{
        streams->copy(), streams->triad(), peak_benchmark(resources.threads),
        product_benchmark(cpu, rows, size, GemmMode::reproducible),
        product_benchmark(cpu, rows, size, GemmMode::vendor)};
  });
  const std::vector<Sustained> seen = sustain(comm, benchmarks, probe_rounds, window);
  return {.copy = seen[0].rate,
          .triad = seen[1].rate,
          .peak = seen[2].rate,
          .gemm = seen[3].rate,
          .blas = seen[4].rate,
          .time_share = std::min(seen[2].cores / resources.threads, 1.0),
          .blas_share = seen[4].rate_per_core / seen[2].rate_per_core};
}

/// Collective. Measures the rank's GPU into `own`. Ranks with no GPU must call it too.
void measure_gpu(const Communicator& comm, const std::optional<Device>& gpu, int ranks_on_host,
                 double window, ProbedRank& own) {
  comm.together([&] { own.gpu_memory = gpu ? gpu->backend().free_bytes() : 0; });
  const auto benchmarks = comm.together([&]() -> std::array<Microbenchmark, 4> {
    if (!gpu) {
      return {};
    }
    const std::int64_t memory = own.gpu_memory / ranks_on_host;
    const Index size = product_size(*gpu, memory, window);
    return {transfer_benchmark(*gpu, memory, Direction::to_device),
            transfer_benchmark(*gpu, memory, Direction::from_device),
            product_benchmark(*gpu, size, size, GemmMode::reproducible),
            product_benchmark(*gpu, size, size, GemmMode::vendor)};
  });
  const std::vector<Sustained> seen = sustain(comm, benchmarks, probe_rounds, window);
  if (gpu) {
    own.gpu_model = printable(gpu->description());
    own.gpu = GpuRates{seen[0].rate, seen[1].rate, seen[2].rate, seen[3].rate};
  }
}

struct GpuSearch {
  std::optional<Device> own{};
  /// The error of the first rank that has no GPU, or empty if all have one.
  std::string remark{};
};

/// Collective.
GpuSearch search_gpus(const Communicator& comm, const ProbeOptions& options,
                      const std::function<Device()>& open) {
  GpuSearch search;
  try {
    comm.together([&] { search.own = open(); });
  } catch (const DeviceError& error) {
    if (options.device == DeviceKind::cuda) {
      throw InputError(fmt::format("the speeds cannot follow GPUs: {}", error.what()));
    }
    const std::string_view message = error.what();
    search.remark = message.substr(0, message.find(';'));
  }
  return search;
}

void judge_probe(Probe& probe) {
  const std::vector<double> speeds = relative_speeds(probe.ranks, probe.device);
  for (std::size_t rank = 0; rank < speeds.size(); ++rank) {
    probe.ranks[rank].speed = speeds[rank];
  }
  probe.findings = findings_in(probe.ranks, probe.device);
}

}  // namespace

Probe probe_ranks(MPI_Comm users_comm, const ProbeOptions& options,
                  const std::function<Device(int ordinal)>& open_gpu) {
  const Communicator comm = Communicator::duplicate(users_comm);
  const Communicator host = Communicator::on_host(comm.get());
  const auto begin = [&](std::string_view step) {
    comm.together([&] { options.on_step ? options.on_step(step) : void(); });
  };
  const double window = options.seconds / (probe_rounds * cpu_benchmark_count);
  const Device cpu = rank_device(comm.get(), DeviceKind::cpu, options.threads);
  const RankResources resources = resources_on(host, cpu.backend().threads());
  ProbedRank own = describe_rank(comm, host, resources);

  begin("gpu");
  const GpuSearch gpus = search_gpus(comm, options, [&] { return open_gpu(host.rank()); });
  measure_gpu(comm, gpus.own, host.size(), window, own);
  begin("cpu");
  own.cpu = measure_cpu(comm, cpu, resources, window);
  begin("links");
  own.within_host = measure_link(comm, own.first_on_host, window / 2);
  own.between_hosts = measure_link(comm, host.rank(), window / 2);

  Probe probe{
      .device = options.device.value_or(gpus.remark.empty() ? DeviceKind::cuda : DeviceKind::cpu),
      .gpu_remark = gpus.remark,
      .ranks = gather_ranks(comm, own)};
  comm.together([&] { comm.is_root() ? judge_probe(probe) : void(); });
  if (comm.broadcast(options.output.has_value())) {
    begin("write");
    comm.together(
        [&] { comm.is_root() ? write_machine_file(*options.output, probe.ranks) : void(); });
  }
  return probe;
}

}  // namespace kinplace::app
